"""Serial search against parallel."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dicecup_protocol import load_game
from dicecup_server.cli.config import ConfigFile
from dicecup_server.cli.options import BOT_HELP, AsJson, AskingTime, GameName, Rules
from dicecup_server.cli.output import emit, print_table
from dicecup_server.cli.running import run
from dicecup_server.records.settings import Settings
from dicecup_server.records.wording import counted

if TYPE_CHECKING:
    from dicecup_server.experiments.speedup import Speedup


def speedup(
    bots: Annotated[
        list[str] | None, Argument(metavar="[OLD NEW]", help=f"{BOT_HELP}  [default: serial and parallel expectimax]")
    ] = None,
    games: Annotated[int, Option(metavar="N", min=1, max=100_000, help="Each on its own dice.")] = 50,
    moves: Annotated[int, Option(metavar="N", min=1, max=2000, help="Timed at the start of each game.")] = 5,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, max=256, help="Of the default parallel bot.  [default: all cores]")
    ] = None,
    seed: Annotated[str, Option(metavar="TEXT", help="Fixes the dice.")] = "speedup",
    move_time: AskingTime = None,
    game: GameName = Settings.game,
    rules: Rules = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Time two bots on the same turns, and check that they choose alike."""
    from rich.console import Console
    from rich.progress import Progress

    from dicecup_server.experiments import speedup as study

    with Progress(console=Console(stderr=True), auto_refresh=False) as progress:
        advance = partial(progress.update, progress.add_task("Timing", total=games), advance=1, refresh=True)
        found = run(study.speedup(bots or [], load_game(game, rules), games, moves, workers, seed, advance, move_time))
    emit(found, as_json, _print_speedup)


def _print_speedup(found: "Speedup") -> None:
    rows: list[list[object]] = [
        [
            *(row.figure, f"{row.old_ms:,.3f}", f"{row.new_ms:,.3f}"),
            None if row.reduction_percent is None else f"{row.reduction_percent:.1f}%",
        ]
        for row in found.table
    ]
    rows += [["Workers", *found.workers, ""], ["Peak memory (MB)", *(f"{mb:,.0f}" for mb in found.peak_megabytes), ""]]
    print_table(["Times in ms", *found.bots, "Reduction"], rows)
    agreement = "Every choice agreed" if found.agreed else f"{found.disagreements:,} choices differed"
    print(f"\nSpeed-up {found.speedup:.2f} with {found.workers[1]} against {found.workers[0]} workers.")
    print(f"{agreement}, in {counted(found.moves, 'move')} of {counted(found.games, 'game')}.")
