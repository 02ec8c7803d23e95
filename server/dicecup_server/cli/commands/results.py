"""Questions about what has been played."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from dicecup_protocol import DicecupError
from dicecup_server import limits
from dicecup_server import verify as verification
from dicecup_server.cli import export as exporting
from dicecup_server.cli.asking import ask
from dicecup_server.cli.export import ExportFormat
from dicecup_server.cli.options import AsJson, ReadDb, ReadUrl, Rules, TournamentId
from dicecup_server.cli.output import emit
from dicecup_server.cli.reports import print_leaderboard, print_timing
from dicecup_server.records import Scope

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
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
) -> None:
    """Rank the bots: by points in one tournament, or by rating over all of a game."""
    emit(ask(db, url, lambda source: source.leaderboard(Scope(tournament, game, rules))), as_json, print_leaderboard)


def timing(
    tournament: OneTournament = None,
    game: WholeGame = None,
    rules: Rules = None,
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
) -> None:
    """Show how long each bot takes over a move."""
    emit(ask(db, url, lambda source: source.timing(Scope(tournament, game, rules))), as_json, print_timing)


def export(
    tournament: TournamentId,
    layout: Annotated[ExportFormat, Option("--format", help="A line a match, or a row a move.")] = ExportFormat.JSONL,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="[default: standard output]")] = None,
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
    verdict = ask(db, url, lambda source: verification.verify(source, tournament))
    emit(verdict, as_json, _print_verdict)
    if not verdict.ok:
        raise typer.Exit(1)


def _print_verdict(verdict: verification.Verdict) -> None:
    for problem in verdict.problems:
        print(problem)
    finding = "all agree with the seed and the rules" if verdict.ok else "NOT all is as it should be"
    print(f"Tournament {verdict.tournament}: {verdict.matches:,} matches and {verdict.moves:,} moves; {finding}.")
