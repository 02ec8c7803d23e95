"""Tournaments on this machine alone."""

from typing import Annotated

from typer import Argument, Option

from dicecup_protocol.errors import DicecupError
from dicecup_server import limits
from dicecup_server.cli.options import (
    BOT_HELP,
    DEFAULT_DB,
    NO_TOURNAMENT_OPTIONS,
    AsJson,
    Cluster,
    Db,
    with_tournament_options,
)
from dicecup_server.cli.output import emit, print_json, say
from dicecup_server.cli.reports import print_report
from dicecup_server.records import NewTournament, Report, Settings

# For each tournament: its settings, the keys of the three expectimax bots, and those of MCTS.
DEMO = [
    (Settings(game="backgammon", pairs=1), "depth=3,width=3", "simulations=500"),
    (Settings(game="nim", rules="split", pairs=2), "depth=6,eval=linear", "simulations=5000"),
    (Settings(game="nim", rules="dice", pairs=1), "depth=4,eval=linear", "simulations=5000"),
]


def demo(
    db: Db = DEFAULT_DB,
    seed: Annotated[str | None, Option(metavar="TEXT", help="Fixes the dice.")] = None,
    as_json: AsJson = False,
) -> None:
    """Watch the four reference bots play backgammon and Nim."""
    from dicecup_server.cli import private_arena
    from dicecup_server.cli.running import run

    async def play_all() -> list[Report]:
        reports = []
        async with private_arena.private_arena(db) as arena:
            for settings, search_keys, mcts_keys in DEMO:
                keys = dict.fromkeys(["expectimax", "parallel-expectimax", "star2"], search_keys) | {"mcts": mcts_keys}
                descriptions = [f"{name}:{keys[name]},name={name}" for name in keys]
                say(f"The searches play with {search_keys}, and MCTS with {mcts_keys}.")
                new = NewTournament(bots=[], settings=settings, seed=seed)
                reports.append(await private_arena.play(arena, *private_arena.with_bots(new, descriptions)))
                if not as_json:
                    print_report(reports[-1])
                    print(flush=True)
            say(f"Every match and move time is in {arena.services.database.label}.")
        return reports

    reports = run(play_all())
    if as_json:
        print_json(reports)


@with_tournament_options()
def play(
    new: NewTournament,
    bots: Annotated[list[str] | None, Argument(metavar="BOT BOT...", help=BOT_HELP)] = None,
    resume: Annotated[
        int | None, Option(metavar="ID", min=0, max=limits.LARGEST_ID, help="Go on with an interrupted tournament.")
    ] = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Play a tournament on a private arena, and print the report.

    Unless --concurrency says otherwise, no more workers search at once than there are cores.
    """
    from dicecup_server.cli import private_arena
    from dicecup_server.cli.running import run
    from dicecup_server.store.database import Database

    if resume is not None and (bots or new != NO_TOURNAMENT_OPTIONS):
        raise DicecupError("--resume takes no bots and no tournament options; it uses those that were stored.")

    async def play_on(tournament: int) -> Report:
        Database(db).require_file()
        async with private_arena.private_arena(db) as arena:
            return await private_arena.resume(arena, tournament, cluster)

    playing = private_arena.play_alone(db, new, bots or [], cluster) if resume is None else play_on(resume)
    emit(run(playing), as_json, print_report)
