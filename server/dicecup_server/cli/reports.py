"""Leaderboards, timing and whole reports, as tables."""

from collections.abc import Callable, Sequence

from dicecup_protocol.errors import DicecupError, one_line
from dicecup_protocol.games import Dice
from dicecup_protocol.games.game import roll_in_words
from dicecup_server.cli.mistakes import print_mean_losses
from dicecup_server.cli.output import formatted, print_columns, print_table
from dicecup_server.records.reports import Report, Standing, Timing, Tournament
from dicecup_server.records.wording import (
    about_board,
    about_machines,
    about_meeting,
    adjusted_points_of,
    bracket_round,
    compact,
    elo_of,
    ending_of,
    milliseconds,
    mixed_programs,
    points_of,
    short_of_cores,
    unrated,
)
from dicecup_server.stats import duels

LARGEST_CROSS_TABLE = 12
NOTHING_YET = "No matches yet."


def print_leaderboard(standings: Sequence[Standing]) -> None:
    if not standings:
        print(NOTHING_YET)
        return
    is_split = len({row.group for row in standings} - {None}) > 1
    print_columns(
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
            "Points a match": [points_of(row) for row in standings],
            "Luck taken out": [adjusted_points_of(row) for row in standings],
            "Elo": [elo_of(row) for row in standings],
            "Above next": formatted(standings, "superiority", ".0%"),
        }
    )
    print(f"{about_board(standings[0])} Each ± spans a 95% interval.")
    if without := unrated(standings):
        print(without)
    if mixed := mixed_programs(standings):
        print(f"{mixed} `dicecup leaderboard --versions` shows them apart.")
    if is_split:
        print("No chain of matches joins one group to another, so their ratings cannot be compared.")


def print_timing(timing: Sequence[Timing]) -> None:
    if not timing:
        print(NOTHING_YET)
        return
    times = {"Min": "min", "Median": "median", "Mean": "mean", "p95": "p95", "p99": "p99", "Max": "max", "SD": "stddev"}
    print_columns(
        {
            **{key.title(): [getattr(row, key) for row in timing] for key in ("tournament", "game", "rules", "match")},
            "Bot": [row.bot for row in timing],
            "Phase": [row.phase for row in timing],
            "Moves": formatted(timing, "moves", ","),
            **{header: [milliseconds(getattr(row, f"{key}_ms")) for row in timing] for header, key in times.items()},
            "Forgiven": [milliseconds(row.max_forgiven_ms or None) for row in timing],
            "Added": [milliseconds(row.mean_overhead_ms) for row in timing],
            "Nodes": [compact(row.mean_nodes) for row in timing],
            "Nodes/s": [compact(row.nodes_per_second) for row in timing],
            "CPU/wall": formatted(timing, "cpu_per_wall", ".2f"),
        }
    )
    print("Times are in ms. Added is what the network and the arena put on top of the bot's own thinking.")
    if any(row.max_forgiven_ms for row in timing):
        print("Forgiven is the most of one move's time that was not charged, as when the machine was held up.")
    if shortage := short_of_cores(timing):
        print(shortage)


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
    if len(report.bots) == 2 and report.finished_pairs and not report.bracket:
        rows = list(duels.side_by_side(report))
        print_table(["", *report.bots], rows)
        print(*duels.remarks(report), sep="\n")
    else:
        _print_field(report)
    for note in about_machines(report):
        print(note)
    if report.incidents or any(standing.forfeits for standing in report.leaderboard):
        print()
        for incident in report.incidents:
            label = ending_of(incident.ending, incident.reason).lower()
            print(f"Pair {incident.pair}, {label}. {incident.reason or ''}".rstrip())
        print(f"`dicecup export {report.tournament}` gives the reason for every forfeit.")
    if len(report.bots) == 2 and (conclusion := [*duels.conclusion(report)]):
        print("", *conclusion, sep="\n")


def _print_field(report: Report) -> None:
    print_leaderboard(report.leaderboard)
    if report.bracket:
        print()
        _print_bracket(report)
    elif 2 < len(report.bots) <= LARGEST_CROSS_TABLE:
        print()
        _print_cross_table(report)
    if report.error_rates:
        print()
        print_mean_losses(report.error_rates)
    print()
    print_timing(report.timing)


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


def heading_of(position: str, dice: Dice) -> str:
    return f"{position}, roll {roll_in_words(dice)}" if dice else position


def report_printer(as_json: bool, as_markdown: bool) -> Callable[[Report], None]:
    if as_json and as_markdown:
        raise DicecupError("Give --json or --markdown, not both.")
    return (lambda report: print(duels.as_markdown(report))) if as_markdown else print_report
