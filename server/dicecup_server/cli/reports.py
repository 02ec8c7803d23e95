"""Leaderboards, timing and whole reports, as tables."""

from collections.abc import Sequence

from dicecup_server.cli.output import print_table
from dicecup_server.records import Report, Standing, Timing, Tournament

LARGEST_CROSS_TABLE = 12
NOTHING_YET = "Nothing has been played of this game; --game and --rules choose another (by default, money backgammon)."


def print_leaderboard(standings: Sequence[Standing]) -> None:
    if not standings:
        print(NOTHING_YET)
        return
    print_table(
        ["#", "Bot", "Matches", "Won", "Lost", "Forfeits", "Points", "Per match (95%)", "Elo (95%)"],
        (
            [
                *(place, row.bot, row.matches, row.wins, row.losses, row.forfeits, f"{row.points:+}"),
                _with_error(row.mean_points, row.mean_points_error, ".2f"),
                _with_error(row.elo, row.elo_high - row.elo, ".0f") if row.matches else None,
            ]
            for place, row in enumerate(standings, 1)
        ),
        text_columns=[1],
    )


def print_timing(timing: Sequence[Timing]) -> None:
    if not timing:
        print(NOTHING_YET)
        return
    print_table(
        ["Bot (times in ms)", "Moves", "Min", "Median", "Mean", "p95", "p99", "Max", "SD", "Nodes"],
        (
            [
                row.bot,
                f"{row.moves:,}",
                *map(_ms, (row.min_ms, row.median_ms, row.mean_ms, row.p95_ms, row.p99_ms, row.max_ms, row.stddev_ms)),
                None if row.mean_nodes is None else f"{row.mean_nodes:,.0f}",
            ]
            for row in timing
        ),
    )


def print_report(report: Report) -> None:
    print(f"{title(report)}: {report.status}, {report.finished_pairs:,} of {report.total_pairs:,} pairs")
    if report.note:
        print(report.note)
    print(f"Seed: {report.seed}" if report.seed else f"Seed: secret until the end; its hash is {report.commitment}")
    print()
    print_leaderboard(report.leaderboard)
    if 2 < len(report.bots) <= LARGEST_CROSS_TABLE:
        print()
        _print_cross_table(report)
    print()
    print_timing(report.timing)
    if any(standing.forfeits for standing in report.leaderboard):
        print(f"\n`dicecup export {report.tournament}` gives the reason for each forfeit.")


def print_tournaments(tournaments: Sequence[Tournament]) -> None:
    if not tournaments:
        print("There are no tournaments yet.")
        return
    print_table(
        ["ID", "Game", "Rules", "Status", "Bots", "Pairs", "Created (UTC)"],
        (
            [
                *(row.tournament, row.game, row.rules, row.status, len(row.bots)),
                f"{row.finished_pairs:,}/{row.total_pairs:,}",
                f"{row.created_at:%Y-%m-%d %H:%M}",
            ]
            for row in tournaments
        ),
        text_columns=[1, 2, 3],
    )


def title(tournament: Tournament) -> str:
    return f"Tournament {tournament.tournament}, {tournament.game} ({tournament.rules})"


def _print_cross_table(report: Report) -> None:
    cells = {}
    for pairing in report.cross_table:
        first, second = pairing.bots
        cells[first, second] = f"{pairing.points:+} ({pairing.wins}-{pairing.losses})"
        cells[second, first] = f"{-pairing.points:+} ({pairing.losses}-{pairing.wins})"
    bots = [standing.bot for standing in report.leaderboard]
    print_table(
        ["#", "Points (won-lost)", *(f"vs {place}" for place in range(1, len(bots) + 1))],
        ([place, bot, *(cells.get((bot, other)) for other in bots)] for place, bot in enumerate(bots, 1)),
        text_columns=[1],
    )


def _with_error(value: float | None, error: float | None, layout: str) -> str | None:
    if value is None:
        return None
    return f"{value:+z{layout}}" + ("" if error is None else f" ± {error:{layout}}")


def _ms(value: float | None) -> str | None:
    return None if value is None else f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"
