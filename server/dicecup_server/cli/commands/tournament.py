"""Tournaments among registered bots."""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Context, Option

from dicecup_protocol import DicecupError
from dicecup_protocol.addresses import DEFAULT_URL, ArenaAddress
from dicecup_server.cli.asking import ask, ask_arena
from dicecup_server.cli.options import AsJson, ReadDb, ReadUrl, TournamentId, Url, is_given, with_tournament_options
from dicecup_server.cli.output import emit, print_json, say
from dicecup_server.cli.reports import print_report, print_tournaments, title
from dicecup_server.cli.running import run
from dicecup_server.records.reports import Tournament
from dicecup_server.records.settings import NewTournament
from dicecup_server.records.wording import which_tournament
from dicecup_server.results.source import every_page


@with_tournament_options()
def create(
    new: NewTournament,
    context: Context,
    names: Annotated[list[str] | None, Argument(metavar="NAME NAME...", help="Registered bots.")] = None,
    everyone: Annotated[bool, Option("--all", help="Enter every registered or house bot, after any named.")] = False,
    from_ladder: Annotated[
        int | None, Option(metavar="N", min=1, help="Enter the ladder's best, in order, under its game and clock.")
    ] = None,
    season: Annotated[str | None, Option(metavar="NAME", help="Of that ladder.  [default: the latest]")] = None,
    wait: Annotated[bool, Option("--wait", help="Follow it to its end, and print the report.")] = False,
    url: Url = DEFAULT_URL,
    as_json: AsJson = False,
) -> None:
    """Start a tournament. Its bots may connect afterwards."""
    from dicecup_server.cli.progress import ProgressBar
    from dicecup_server.results import registered

    new = replace(new, bots=names or [])
    if from_ladder:
        given = [key for key in ("game", "rules", "move_time") if is_given(context, key)]
        new = ask_arena(url, lambda arena: registered.seeded_from_ladder(arena, new, from_ladder, season, given))
    elif season is not None:
        raise DicecupError("--season goes with --from-ladder.")
    if wait:
        report = ask_arena(url, lambda arena: registered.create_and_follow(arena, new, ProgressBar(), everyone))
        emit(report, as_json, print_report)
    else:
        created = ask_arena(url, lambda arena: registered.create(arena, new, everyone))
        _print_change((created, ArenaAddress(url).http), as_json)


def list_(db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """List the tournaments, oldest first."""
    emit(ask(db, url, lambda source: every_page(source.tournaments)), as_json, print_tournaments)


def show(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Print a tournament's report, as it stands."""
    emit(ask(db, url, lambda source: source.report(tournament), tournament), as_json, print_report)


def wait(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Follow a tournament to its end, through restarts of the arena, and print its report."""
    from dicecup_server.cli.progress import ProgressBar
    from dicecup_server.local import results

    emit(
        ask(db, url, lambda source: results.wait(source, tournament, ProgressBar()), tournament), as_json, print_report
    )


def pause(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Start no more pairs; those in flight are played to their end."""
    _steer(tournament, "pause", db, url, as_json)


def resume(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Go on with a paused tournament."""
    _steer(tournament, "resume", db, url, as_json)


def cancel(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """End a tournament for good. Its finished pairs stay, and its seed is revealed."""
    _steer(tournament, "cancel", db, url, as_json)


def extend(
    tournament: TournamentId,
    pairs: Annotated[int, Option(metavar="N", help="More pairs for each pairing.")],
    db: ReadDb = None,
    url: ReadUrl = None,
    as_json: AsJson = False,
) -> None:
    """Add pairs to a tournament. They get a new secret seed, so the one that was revealed tells nothing of them."""
    from dicecup_server.results import changes

    _print_change(run(changes.extend(tournament, pairs, db, url)), as_json)


def delete(tournament: TournamentId, db: ReadDb = None, url: ReadUrl = None, as_json: AsJson = False) -> None:
    """Remove a tournament for good, as if it had never been played. It must not be running."""
    from dicecup_server.results import changes

    deleted, place = run(changes.delete(tournament, db, url))
    (say if as_json else print)(f"Tournament {tournament} is deleted from {place}. It was {which_tournament(deleted)}.")
    if as_json:
        print_json({"tournament": tournament, "deleted": True})


def _steer(tournament: int, action: str, db: str | None, url: str | None, as_json: bool) -> None:
    from dicecup_server.results import changes

    _print_change(run(changes.steer(tournament, action, db, url)), as_json)


def _print_change(change: tuple[Tournament, str], as_json: bool) -> None:
    emit(change[0], as_json, lambda tournament: _print_status(tournament, change[1]))


def _print_status(tournament: Tournament, place: str) -> None:
    pairs = f"{tournament.finished_pairs:,} of {tournament.total_pairs:,} pairs"
    print(f"{title(tournament)}: {tournament.status}, {pairs}, at {place}")
