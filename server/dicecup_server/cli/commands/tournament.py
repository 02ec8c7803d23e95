"""Tournaments among registered bots."""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from dicecup_protocol.addresses import DEFAULT_URL
from dicecup_server.cli.asking import ask, ask_arena
from dicecup_server.cli.options import AsJson, ReadDb, ReadUrl, TournamentId, Url, with_tournament_options
from dicecup_server.cli.output import emit
from dicecup_server.cli.reports import print_report, print_tournaments, title
from dicecup_server.cli.running import run
from dicecup_server.client.source import Source, every_page
from dicecup_server.records.reports import Report, Tournament
from dicecup_server.records.settings import NewTournament
from dicecup_server.studies.following import follow


@with_tournament_options()
def create(
    new: NewTournament,
    names: Annotated[list[str] | None, Argument(metavar="NAME NAME...", help="Registered bots.")] = None,
    everyone: Annotated[bool, Option("--all", help="Enter every registered or house bot, after any named.")] = False,
    wait: Annotated[bool, Option("--wait", help="Follow it to its end, and print the report.")] = False,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Start a tournament. Its bots may connect afterwards."""
    from dicecup_server.cli.progress import ProgressBar
    from dicecup_server.studies import registered

    new = replace(new, bots=names or [])
    if wait:
        report = ask_arena(url, lambda arena: registered.create_and_follow(arena, new, ProgressBar(), everyone))
        emit(report, as_json, print_report)
    else:
        emit(ask_arena(url, lambda arena: registered.create(arena, new, everyone)), as_json, _print_status)


def list_(db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """List the tournaments, oldest first."""
    emit(ask(db, url, lambda source: every_page(source.tournaments)), as_json, print_tournaments)


def show(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Print a tournament's report, as it stands."""
    emit(ask(db, url, lambda source: source.report(tournament)), as_json, print_report)


def wait(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Follow a tournament to its end, through restarts of the arena, and print its report."""
    from dicecup_server.cli.progress import ProgressBar

    async def find_and_follow(source: Source) -> Report:
        return await follow(source, await source.tournament(tournament), ProgressBar())

    emit(ask(db, url, find_and_follow), as_json, print_report)


def pause(tournament: TournamentId, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Start no more pairs; those in flight are played to their end."""
    emit(ask_arena(url, lambda arena: arena.steer(tournament, "pause")), as_json, _print_status)


def resume(tournament: TournamentId, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """Go on with a paused tournament."""
    emit(ask_arena(url, lambda arena: arena.steer(tournament, "resume")), as_json, _print_status)


def cancel(tournament: TournamentId, url: Url = DEFAULT_URL, as_json: AsJson = False) -> None:
    """End a tournament for good. Its finished pairs stay, and its seed is revealed."""
    emit(ask_arena(url, lambda arena: arena.steer(tournament, "cancel")), as_json, _print_status)


def extend(
    tournament: TournamentId,
    pairs: Annotated[int, Option(metavar="N", help="More pairs for each pairing.")],
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
) -> None:
    """Add pairs to a tournament. They get a new secret seed, so the one that was revealed tells nothing of them."""
    from dicecup_server.studies import changes

    emit(run(changes.extend(tournament, pairs, db, url)), as_json, _print_status)


def delete(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Remove a tournament for good, as if it had never been played. It must not be running."""
    from dicecup_server.studies import changes

    run(changes.delete(tournament, db, url))
    emit({"tournament": tournament, "deleted": True}, as_json, lambda _: print(f"Tournament {tournament} is deleted."))


def _print_status(tournament: Tournament) -> None:
    print(
        f"{title(tournament)}: {tournament.status}, {tournament.finished_pairs:,} of {tournament.total_pairs:,} pairs"
    )
