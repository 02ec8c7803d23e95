"""Questions about single positions; they need no arena."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dicecup_protocol import Turn, load_game
from dicecup_server.cli.options import BOT_HELP, AsJson, GameName, Rules
from dicecup_server.cli.output import emit, print_table
from dicecup_server.cli.reports import heading_of
from dicecup_server.cli.running import run
from dicecup_server.files.positions import given_situations
from dicecup_server.records.settings import Settings

Position = Annotated[str | None, Option(metavar="P", help="A GNU Backgammon ID or an XGID; or Nim heaps like 1-2-4.")]
Roll = Annotated[str | None, Option(metavar="DICE", help="Such as 31. Leave it out to ask about the cube.")]
PositionsFile = Annotated[Path | None, Option(metavar="FILE", help="JSON Lines or CSV, with `position` and `dice`.")]


def moves(
    position: Position = None,
    roll: Roll = None,
    positions: PositionsFile = None,
    game: GameName = Settings.game,
    rules: Rules = None,
    as_json: AsJson = False,
) -> None:
    """List the legal plays. Under rules with a cube, and with no roll, list the cube actions."""
    played = load_game(game, rules)
    for situation in given_situations(played, position, roll, positions):
        emit(vars(situation) | {"legal": Turn.asking(played, situation).legal}, as_json, _print_moves)


def hint(
    description: Annotated[str, Argument(metavar="BOT", help=BOT_HELP)],
    position: Position = None,
    roll: Roll = None,
    positions: PositionsFile = None,
    game: GameName = Settings.game,
    rules: Rules = None,
    tree: Annotated[bool, Option("--tree", help="Draw the top of the search, and what it pruned.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the play or the cube action that a bot would choose. There is no deadline, unless the bot has a `time`."""
    from dicecup_server.cli.diagrams import print_hint
    from dicecup_server.studies.hint import hints

    played = load_game(game, rules)

    async def ask_each() -> None:
        async for found in hints(description, played, given_situations(played, position, roll, positions), tree):
            emit(found, as_json, partial(print_hint, played))

    run(ask_each())


def _print_moves(line: dict[str, Any]) -> None:
    print_table(
        [heading_of(line["position"], line["dice"]), "Reaches"],
        ([play.move, play.position] for play in line["legal"]),
        text_columns=(0, 1),
    )
