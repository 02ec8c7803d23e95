"""Questions about what has been played."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from dicecup_protocol import DicecupError
from dicecup_server.cli.asking import ask
from dicecup_server.cli.options import JUDGE_DEPTH_HELP, AsJson, ReadDb, ReadUrl, Rules, TournamentId
from dicecup_server.cli.output import emit, emit_rows
from dicecup_server.cli.reports import print_error_rates, print_leaderboard, print_report, print_timing
from dicecup_server.cli.running import run
from dicecup_server.files.exports import ExportFormat
from dicecup_server.records import limits
from dicecup_server.records.reports import Standing, Timing
from dicecup_server.records.scope import Scope, TimingBy
from dicecup_server.studies import export as exporting
from dicecup_server.studies import results as study

if TYPE_CHECKING:
    from dicecup_server.verify.tournament import Verification

AsCsv = Annotated[bool, Option("--csv", help="Print CSV, for a spreadsheet.")]
OneTournament = Annotated[
    int | None, Option("--tournament", metavar="ID", min=0, max=limits.LARGEST_ID, help="Of this tournament.")
]
WholeGame = Annotated[
    str | None, Option("--game", metavar="NAME", help="Over all tournaments of this game.  [default: backgammon]")
]


def leaderboard(
    tournament: OneTournament = None,
    game: WholeGame = None,
    rules: Rules = None,
    anchor: Annotated[str | None, Option(metavar="NAME", help="Rate this bot 0.  [default: the mean is 0]")] = None,
    versions: Annotated[bool, Option("--versions", help="Give each version and program of a bot its own row.")] = False,
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Rank the bots: by points where all have met equally often, and otherwise by rating."""
    standings = ask(db, url, lambda source: source.leaderboard(Scope(tournament, game, rules), anchor, versions))
    emit_rows(standings, Standing, as_json, as_csv, print_leaderboard)


def timing(
    tournament: OneTournament = None,
    game: WholeGame = None,
    rules: Rules = None,
    by: Annotated[TimingBy | None, Option(help="A row for each bot in each of these, of all games by default.")] = None,
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Show how long each bot takes over a move, and what for."""
    rows = ask(db, url, lambda source: study.timing(source, Scope(tournament, game, rules), by))
    emit_rows(rows, Timing, as_json, as_csv, print_timing)


def errors(
    tournament: OneTournament = None,
    game: WholeGame = None,
    rules: Rules = None,
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
) -> None:
    """Show what each bot loses a move against the judge's play, and its worst blunders."""
    emit(ask(db, url, lambda source: source.error_rates(Scope(tournament, game, rules))), as_json, print_error_rates)


def analyse(
    tournament: TournamentId,
    judge_depth: Annotated[int | None, Option(metavar="N", help=f"{JUDGE_DEPTH_HELP}  [default: as before]")] = None,
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
) -> None:
    """Work out a tournament's luck and mistakes anew, with this release's judge."""
    from dicecup_server.cli.progress import ProgressBar

    emit(run(study.analyse(tournament, judge_depth, db, url, ProgressBar())), as_json, print_report)


def export(
    tournament: TournamentId,
    layout: Annotated[
        ExportFormat,
        Option("--format", help="jsonl has a line a match, and csv a row a move. mat is for GNU Backgammon."),
    ] = ExportFormat.JSONL,
    output: Annotated[Path | None, Option("--output", "-o", metavar="PATH", help="[default: standard output]")] = None,
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: Annotated[bool, Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """Write out a tournament's matches, with their moves."""
    if as_json and layout is not ExportFormat.JSONL:
        raise DicecupError(f"Give --json or --format {layout}, not both.")
    ask(db, url, lambda source: exporting.export(source, tournament, layout, output))


def verify(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Roll the dice again from the revealed seed, replay every move, and work out the luck again.

    Exits with 1 if anything differs.
    """
    from dicecup_server.verify import verify as check

    verification = ask(db, url, lambda source: check(source, tournament))
    emit(verification, as_json, _print_verification)
    if not verification.ok:
        raise typer.Exit(1)


def _print_verification(verification: "Verification") -> None:
    for problem in verification.problems:
        print(problem)
    finding = "all agree with the seed and the rules" if verification.ok else "NOT all is as it should be"
    counts = f"{verification.matches:,} matches and {verification.moves:,} moves"
    print(f"Tournament {verification.tournament}: {counts}; {finding}.")
    print(verification.luck)
