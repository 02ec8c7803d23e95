"""Questions about what has been played."""

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer import Option

from dicecup_protocol import DicecupError
from dicecup_protocol.errors import listed
from dicecup_server.cli.asking import ask
from dicecup_server.cli.mistakes import print_error_rates, print_kinds_of_loss
from dicecup_server.cli.options import JUDGE_DEPTH_HELP, AsJson, ReadDb, ReadUrl, Rules, TournamentId
from dicecup_server.cli.output import emit, emit_rows, say
from dicecup_server.cli.reports import print_leaderboard, print_report, print_timing
from dicecup_server.cli.running import run
from dicecup_server.files.exports import ExportFormat
from dicecup_server.local import results as study
from dicecup_server.records import limits
from dicecup_server.records.losses import ErrorsBy, read_kind
from dicecup_server.records.reports import Standing, Timing
from dicecup_server.records.scope import Scope, TimingBy, game_of
from dicecup_server.results import export as exporting
from dicecup_server.results.source import Source

if TYPE_CHECKING:
    from dicecup_server.verify.tournament import Verification

Rows = TypeVar("Rows")

AsCsv = Annotated[bool, Option("--csv", help="Print CSV, for a spreadsheet.")]
OneTournament = Annotated[
    int | None, Option("--tournament", metavar="ID", min=0, max=limits.LARGEST_ID, help="Of this tournament.")
]
WholeGame = Annotated[
    str | None,
    Option("--game", metavar="NAME", help="Over all tournaments of this game.  [default: the only one played]"),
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
    scope = Scope(tournament, game, rules)
    standings = _ask_board(db, url, scope, lambda source: source.leaderboard(scope, anchor, versions))
    emit_rows(standings, Standing, as_json, as_csv, print_leaderboard)


def timing(
    tournament: OneTournament = None,
    game: WholeGame = None,
    rules: Rules = None,
    by: Annotated[TimingBy | None, Option(help="A row for each bot in each of these, of all games by default.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw each bot's times: .svg, .png or .pdf.")] = None,
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Show how long each bot takes over a move, and what for."""
    scope = Scope(tournament, game, rules)
    rows = _ask_board(
        db, url, scope, lambda source: study.timing(source, scope, by, plot), says_which=by in (None, "phase")
    )
    emit_rows(rows, Timing, as_json, as_csv, print_timing)


def errors(
    tournament: OneTournament = None,
    game: WholeGame = None,
    rules: Rules = None,
    bot: Annotated[str | None, Option(metavar="NAME", help="Only this bot's.")] = None,
    by: Annotated[ErrorsBy | None, Option(help="A row for each bot in each of these.")] = None,
    kind: Annotated[str | None, Option(metavar="NAME", help="Only this phase, or this kind of cube error.")] = None,
    top: Annotated[
        int | None, Option(metavar="N", min=1, max=limits.MISTAKES_LISTED, help="List each row's N worst mistakes.")
    ] = None,
    min_loss: Annotated[float | None, Option(metavar="POINTS", min=0, help="List those that lost this much.")] = None,
    suite: Annotated[Path | None, Option(metavar="FILE", help="Write those mistakes as scored positions.")] = None,
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
) -> None:
    """Show what each bot loses against the judge's play, where it loses it, and its worst mistakes."""
    from dicecup_server.local import errors as job

    scope, question = (
        Scope(tournament, game, rules),
        job.Question(bot, by, kind and read_kind(kind), top, min_loss, suite),
    )
    found: Any = _ask_board(db, url, scope, lambda source: job.errors(source, scope, question))
    print_rates = partial(print_error_rates, is_whole=question.picks_moves)
    emit(found, as_json, print_kinds_of_loss if question.rows_by else print_rates)


def analyse(
    tournament: TournamentId,
    judge_depth: Annotated[float | None, Option(metavar="N", help=f"{JUDGE_DEPTH_HELP}  [default: as before]")] = None,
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
    ask(db, url, lambda source: exporting.export(source, tournament, layout, output), tournament)


def verify(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Roll the dice again from the revealed seed, replay every move, and work out the luck again.

    Exits with 1 if anything differs.
    """
    from dicecup_server.verify import verify as check

    verification = ask(db, url, lambda source: check(source, tournament), tournament)
    emit(verification, as_json, _print_verification)
    if not verification.ok:
        raise typer.Exit(1)


def _ask_board(
    db: str | None,
    url: str | None,
    scope: Scope,
    question: Callable[[Source], Awaitable[Rows]],
    says_which: bool = True,
) -> Rows:
    """Where the options leave the rules open or find nothing, it says which are shown, and which others there are."""

    async def ask_and_say(source: Source) -> Rows:
        rows = await question(source)
        if says_which and scope.tournament is None and (played := await source.games()):
            shown = game_of(scope, played)
            others = [f"--game {game} --rules {rules}" for game, rules in played if (game, rules) != shown]
            if shown not in played or not scope.rules:
                state = "This is" if shown in played else "Nothing has been played of"
                say(f"{state} {shown[0]} ({shown[1]})." + (f" There are also: {listed(others, 30)}." if others else ""))
        return rows

    return ask(db, url, ask_and_say, scope.tournament)


def _print_verification(verification: "Verification") -> None:
    for problem in verification.problems:
        print(problem)
    finding = "all agree with the seed and the rules" if verification.ok else "NOT all is as it should be"
    counts = f"{verification.matches:,} matches and {verification.moves:,} moves"
    print(f"Tournament {verification.tournament}: {counts}; {finding}.")
    print(verification.luck)
