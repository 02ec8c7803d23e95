"""Leaderboards, timing and whole reports, as tables."""

from collections.abc import Mapping, Sequence

from dicecup_protocol.errors import listed, one_line
from dicecup_protocol.games import Dice
from dicecup_protocol.games.game import roll_as_text
from dicecup_server.cli.output import print_table
from dicecup_server.records.reports import ErrorRate, Report, Standing, TestProgress, Timing, Tournament
from dicecup_server.records.settings import Hypotheses
from dicecup_server.records.wording import (
    ENDINGS,
    about_board,
    about_meeting,
    bracket_round,
    compact,
    counted,
    forfeits_behind,
    millipoints,
    milliseconds,
    mixed_programs,
    verdict_in_words,
    with_error,
)

LARGEST_CROSS_TABLE = 12
BLUNDERS_SHOWN = 3
TEXT_COLUMNS = {"Bot", "Version", "Fingerprint", "Game", "Rules", "Match"}
NOTHING_YET = "Nothing has been played of this game; --game and --rules choose another (by default, money backgammon)."


def print_leaderboard(standings: Sequence[Standing]) -> None:
    if not standings:
        print(NOTHING_YET)
        return
    is_split = len({row.group for row in standings} - {None}) > 1
    _print_columns(
        {
            "#": range(1, len(standings) + 1),
            "Bot": [row.bot for row in standings],
            "Version": [row.version for row in standings],
            "Fingerprint": [row.fingerprint for row in standings],
            "Group": [row.group for row in standings if is_split],
            "Matches": [row.matches for row in standings],
            "Won": [row.wins for row in standings],
            "Lost": [row.losses for row in standings],
            "Forfeits": [row.forfeits for row in standings],
            "Points a match": [with_error(row.mean_points, row.mean_points_error, 2) for row in standings],
            "Luck taken out": [with_error(row.adjusted_points, row.adjusted_points_error, 3) for row in standings],
            "Elo": [with_error(row.elo, row.elo_high - row.elo, 0) if row.matches else None for row in standings],
            "Above next": _formatted(standings, "superiority", ".0%"),
        }
    )
    print(f"{about_board(standings[0])} Each ± spans a 95% interval.")
    if mixed := mixed_programs(standings):
        print(f"{mixed} `dicecup leaderboard --versions` shows them apart.")
    if is_split:
        print("No chain of matches joins one group to another, so their ratings cannot be compared.")


def print_timing(timing: Sequence[Timing]) -> None:
    if not timing:
        print(NOTHING_YET)
        return
    times = {"Min": "min", "Median": "median", "Mean": "mean", "p95": "p95", "p99": "p99", "Max": "max", "SD": "stddev"}
    _print_columns(
        {
            **{key.title(): [getattr(row, key) for row in timing] for key in ("tournament", "game", "rules", "match")},
            "Bot": [row.bot for row in timing],
            "Moves": _formatted(timing, "moves", ","),
            **{header: [milliseconds(getattr(row, f"{key}_ms")) for row in timing] for header, key in times.items()},
            "Forgiven": [milliseconds(row.max_forgiven_ms or None) for row in timing],
            "Added": [milliseconds(row.mean_overhead_ms) for row in timing],
            "Nodes": [compact(row.mean_nodes) for row in timing],
            "Nodes/s": [compact(row.nodes_per_second) for row in timing],
            "CPU/wall": _formatted(timing, "cpu_per_wall", ".2f"),
        }
    )
    print("Times are in ms. Added is what the network and the arena put on top of the bot's own thinking.")
    if any(row.max_forgiven_ms for row in timing):
        print("Forgiven is the most of one move's time that was not charged, as when the arena was held up.")


def print_error_rates(rates: Sequence[ErrorRate]) -> None:
    if not rates:
        print("No move of these has been judged; only backgammon and dice Nim have a judge.")
        return
    _print_mean_losses(rates)
    print()
    print_table(
        ["Bot", "Position", "Roll", "Played", "The judge's choice", "Loss", "Tournament", "Pair"],
        (
            [
                *(rate.bot, each.gnubg_id or each.position, roll_as_text(each.dice) or "cube", each.move, each.best),
                *(f"{1000 * each.loss:,.0f}", each.tournament, each.pair),
            ]
            for rate in rates
            for each in rate.blunders[:BLUNDERS_SHOWN] + rate.cube_blunders[:BLUNDERS_SHOWN]
        ),
        text_columns=range(5),
    )


def print_report(report: Report) -> None:
    print(f"{title(report)}: {report.status}, {report.finished_pairs:,} of {report.total_pairs:,} pairs")
    if report.analysed_pairs not in (None, report.finished_pairs):
        print(f"{report.analysed_pairs:,} of them have been analysed so far.")
    if report.note:
        print(report.note)
    print(f"Seed: {report.seed}" if report.seed else f"Seed: secret until the end; its hash is {report.commitment}")
    for extension in report.extensions:
        print(f"From pair {extension.first_pair:,}: {extension.seed or f'secret; its hash is {extension.commitment}'}")
    for bot, description in report.descriptions.items():
        if "/" in description:
            print(f"{bot} is {one_line(description, 300)}")
    print()
    print_leaderboard(report.leaderboard)
    if report.bracket:
        print()
        _print_bracket(report)
    elif 2 < len(report.bots) <= LARGEST_CROSS_TABLE:
        print()
        _print_cross_table(report)
    if report.error_rates:
        print()
        _print_mean_losses(report.error_rates)
    print()
    print_timing(report.timing)
    if report.incidents or any(standing.forfeits for standing in report.leaderboard):
        print()
        for incident in report.incidents:
            print(f"Pair {incident.pair}, {ENDINGS[incident.ending].lower()}. {incident.reason or ''}".rstrip())
        print(f"`dicecup export {report.tournament}` gives the reason for every forfeit.")
    if report.test and report.settings.test:
        print()
        _print_test(report, report.settings.test, report.test)


def _print_mean_losses(rates: Sequence[ErrorRate]) -> None:
    has_cube = any(rate.performance_rating is not None for rate in rates)
    _print_columns(
        {
            "Bot": [rate.bot for rate in rates],
            "Plays" if has_cube else "Decisions": _formatted(rates, "decisions", ","),
            "Millipoints lost on each": [millipoints(rate.mean_loss, rate.mean_loss_error) for rate in rates],
            "Cube decisions": _formatted(rates, "cube_decisions", ",") if has_cube else [],
            "Lost on each": [
                None if rate.cube_loss is None else millipoints(rate.cube_loss, rate.cube_loss_error) for rate in rates
            ],
            "Performance Rating": _formatted(rates, "performance_rating", ".2f"),
        }
    )
    if has_cube:
        print("Losses are normalised to a cube of 1. The Performance Rating is 500 times the mean loss; 0 is perfect.")
    print(f"Judged by {listed(sorted({judge for rate in rates for judge in rate.judges}))}.")


def _print_test(report: Report, hypotheses: Hypotheses, test: TestProgress) -> None:
    import numpy as np

    from dicecup_server.stats.sequential import elo_of, is_on_adjusted_points, is_on_raw_points

    if test.pairs:
        elo = elo_of(np.array(test.pairs_by_wins, float))
        figures = f"Elo {with_error(elo.elo, elo.error, 1)}, LOS {elo.superiority:.1%}"
        if np.count_nonzero(test.pairs_by_wins) == 1:
            figures = "no Elo with an interval, as all pairs came out alike"
        print(f"On wins alone: {figures}; pairs from both lost to both won: {listed(map(str, test.pairs_by_wins))}.")
    if is_on_adjusted_points(report.settings):
        basis = "points with luck taken out"
    else:
        basis = "points" if is_on_raw_points(report.settings) else "wins"
    print(
        f"Test of {hypotheses.h0:g} against {hypotheses.h1:g} {hypotheses.scale}, on {basis}: "
        f"LLR {test.llr:+.2f} ({test.lower_bound:+.2f}, {test.upper_bound:+.2f}) after {counted(test.pairs, 'pair')}."
    )
    print(f"Verdict: {test.verdict}. {verdict_in_words(test.verdict, hypotheses, report.bots)} {forfeits_behind(test)}")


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


def _print_bracket(report: Report) -> None:
    rounds = report.bracket[-1].round + 1
    print_table(
        ["Round", "Bot", "Against", "Points", "Winner", ""],
        (
            [
                *(bracket_round(each.round, rounds), *each.bots, f"{each.points:+}", each.winner),
                about_meeting(each, report.settings.pairs),
            ]
            for each in report.bracket
            if None not in each.bots
        ),
        text_columns=[0, 1, 2, 4, 5],
    )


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


def _formatted(rows: Sequence[object], field: str, layout: str) -> list[str | None]:
    return [None if (value := getattr(row, field)) is None else format(value, layout) for row in rows]


def _print_columns(columns: Mapping[str, Sequence[object]]) -> None:
    """Without those that are empty."""
    columns = {header: cells for header, cells in columns.items() if any(cell is not None for cell in cells)}
    text_columns = [place for place, header in enumerate(columns) if header in TEXT_COLUMNS]
    print_table(list(columns), zip(*columns.values(), strict=True), text_columns)


def heading_of(position: str, dice: Dice) -> str:
    return f"{position}, roll {roll_as_text(dice)}" if dice else position
