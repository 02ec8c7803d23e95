"""Questions about what has been played."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from dicecup_protocol import DicecupError
from dicecup_server import limits
from dicecup_server.cli import export as exporting
from dicecup_server.cli.asking import ask, ask_arena, choose_source
from dicecup_server.cli.export import ExportFormat
from dicecup_server.cli.options import AsJson, ReadDb, ReadUrl, Rules, TournamentId
from dicecup_server.cli.output import emit, emit_rows
from dicecup_server.cli.reports import print_error_rates, print_leaderboard, print_report, print_timing
from dicecup_server.records import Report, Scope, Standing, Timing, TimingBy
from dicecup_server.source import Source, every_pair
from dicecup_server.stats.move_times import timing_by_match

if TYPE_CHECKING:
    from dicecup_server.cli.remote import Remote
    from dicecup_server.verify import Verdict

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
    versions: Annotated[bool, Option("--versions", help="Give each version of a bot its own row.")] = False,
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Rank the bots: by points in a round robin, and otherwise by rating."""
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

    async def question(source: Source) -> list[Timing]:
        if by is not TimingBy.MATCH:
            return await source.timing(Scope(tournament, game, rules), by)
        if tournament is None or game or rules:
            raise DicecupError("--by match takes a --tournament, and no game.")
        return [row async for pair in every_pair(source, tournament) for row in timing_by_match(tournament, pair)]

    emit_rows(ask(db, url, question), Timing, as_json, as_csv, print_timing)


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


def analyse(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Work out a tournament's luck and mistakes anew, with this release's judge."""
    from dicecup_server.cli.following import follow

    async def on_arena(arena: "Remote") -> Report:
        return await follow(arena, await arena.steer(tournament, "analyse"))

    location, url = choose_source(db, url)
    if location:
        from dicecup_server.cli import private_arena
        from dicecup_server.cli.running import run
        from dicecup_server.store.database import Database

        Database(location).require_file()
        emit(run(private_arena.analyse(location, tournament)), as_json, print_report)
    else:
        emit(ask_arena(url, on_arena), as_json, print_report)


def export(
    tournament: TournamentId,
    layout: Annotated[
        ExportFormat, Option("--format", help="A line a match, a row a move, or a file a pairing.")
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
    """Roll the dice again from the revealed seed, and replay every move. Exits with 1 if anything differs."""
    from dicecup_server import verify as verification

    verdict = ask(db, url, lambda source: verification.verify(source, tournament))
    emit(verdict, as_json, _print_verdict)
    if not verdict.ok:
        raise typer.Exit(1)


def _print_verdict(verdict: "Verdict") -> None:
    for problem in verdict.problems:
        print(problem)
    finding = "all agree with the seed and the rules" if verdict.ok else "NOT all is as it should be"
    print(f"Tournament {verdict.tournament}: {verdict.matches:,} matches and {verdict.moves:,} moves; {finding}.")
