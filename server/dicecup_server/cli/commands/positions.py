"""Questions about single positions; they need no arena."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dicecup_protocol import DicecupError, Game, Turn, load_game
from dicecup_server.cli.diagrams import print_position, print_tree
from dicecup_server.cli.options import BOT_HELP, AsJson, GameName, Rules
from dicecup_server.cli.output import emit, print_table
from dicecup_server.cli.positions_file import read_positions, read_situation
from dicecup_server.records import Settings, Situation

Position = Annotated[str | None, Option(metavar="P", help="A Position ID or an XGID; or Nim heaps like 1-2-4.")]
Roll = Annotated[str | None, Option(metavar="DICE", help="Such as 31.")]
PositionsFile = Annotated[Path | None, Option(metavar="FILE", help="JSON Lines or CSV, with `position` and `dice`.")]


def moves(
    position: Position = None,
    roll: Roll = None,
    positions: PositionsFile = None,
    game: GameName = Settings.game,
    rules: Rules = None,
    as_json: AsJson = False,
) -> None:
    """List the legal plays."""
    played = load_game(game, rules)
    for situation in _situations(played, position, roll, positions):
        emit(vars(situation) | {"legal": played.legal(situation.position, situation.dice)}, as_json, _print_moves)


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
    """Show the play that a bot would choose. There is no deadline, unless the bot has a `time`."""
    from concurrent.futures import BrokenExecutor

    from dicecup_bots.bot import ParallelBot
    from dicecup_bots.catalog import parse_bot
    from dicecup_bots.player import Player
    from dicecup_bots.searchers import DepthLimitedBot
    from dicecup_server.cli.running import run

    played, bot = load_game(game, rules), parse_bot(description)
    situations = _situations(played, position, roll, positions)
    bot.check_game(played)
    if tree and (not isinstance(bot, DepthLimitedBot) or isinstance(bot, ParallelBot)):
        raise DicecupError("--tree draws a serial search: expectimax, minimax, alphabeta, star1 or star2.")

    async def ask_each() -> None:
        async with Player(bot) as player:
            for situation in situations:
                turn = Turn.of(played, situation.position, situation.dice)
                start = time.perf_counter()
                choice = await player.choose(turn)
                think_ms = round(1000 * (time.perf_counter() - start), 3)
                play = played.read_move(turn.position, choice.move, turn.legal)
                found: dict[str, Any] = {"move": play.move, "after": play.position, "value": choice.value}
                effort = {"nodes": choice.nodes, "depth": choice.depth, "think_ms": think_ms}
                if tree and isinstance(bot, DepthLimitedBot):
                    found["tree"] = twigs = bot.tree(turn, choice.depth or 1)
                    if not as_json:
                        print_tree(turn, twigs)
                elif not as_json:
                    print_position(turn, play.move)
                emit(vars(situation) | found | effort, as_json, _print_hint)

    try:
        run(ask_each())
    except BrokenExecutor:
        raise DicecupError(f"A worker of {bot.name} died during its search.") from None


def _situations(game: Game, position: str | None, roll: str | None, path: Path | None) -> list[Situation]:
    if path and position is None:
        return read_positions(path, game, with_dice=True, roll=roll)
    if position is not None and not path:
        return [read_situation(game, position, roll)]
    raise DicecupError("Give either --position or --positions.")


def _heading(line: dict[str, Any]) -> str:
    return f"{line['position']}" + (f", roll {''.join(map(str, line['dice']))}" if line["dice"] else "")


def _print_moves(line: dict[str, Any]) -> None:
    print_table(
        [_heading(line), "Reaches"], ([play.move, play.position] for play in line["legal"]), text_columns=(0, 1)
    )


def _print_hint(line: dict[str, Any]) -> None:
    facts = {"value": "{:+.3f} points", "depth": "depth {}", "nodes": "{:,} nodes", "think_ms": "{:,.1f} ms"}
    known = ", ".join(layout.format(line[key]) for key, layout in facts.items() if line[key] is not None)
    print(f"{_heading(line)}: {line['move']}  ({known})")
