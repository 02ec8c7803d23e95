"""Questions about single positions; they need no arena."""

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dicecup_protocol import Turn, load_game
from dicecup_server.cli.config import ConfigFile
from dicecup_server.cli.options import BOT_HELP, AsJson, AskingTime, GameName, Rules
from dicecup_server.cli.output import emit, print_table
from dicecup_server.cli.reports import heading_of
from dicecup_server.cli.running import run
from dicecup_server.files.positions import given_situations
from dicecup_server.files.situations import read_situation
from dicecup_server.records import limits
from dicecup_server.records.settings import Settings
from dicecup_server.records.wording import within

if TYPE_CHECKING:
    from dicecup_server.experiments.rollout import Rollout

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
    move_time: AskingTime = None,
    as_json: AsJson = False,
) -> None:
    """Show the play or the cube action that a bot would choose."""
    from dicecup_server.cli.diagrams import print_hint
    from dicecup_server.experiments.hint import hints

    played = load_game(game, rules)

    async def ask_each() -> None:
        situations = given_situations(played, position, roll, positions)
        async for found in hints(description, played, situations, tree, move_time):
            emit(found, as_json, partial(print_hint, played))

    run(ask_each())


def rollout(
    position: Annotated[str, Option(metavar="P", help="A GNU Backgammon ID or an XGID; or Nim heaps like 1-2-4.")],
    roll: Roll = None,
    top: Annotated[int, Option(metavar="N", min=1, help="How many of the judge's best plays.")] = 3,
    trials: Annotated[
        int | None,
        Option(
            metavar="N", min=2, max=limits.MOST_ROLLOUT_TRIALS, help="For each.  [default: until the best is clear]"
        ),
    ] = None,
    bot: Annotated[str | None, Option(metavar="BOT", help="Plays both sides.  [default: the judge]")] = None,
    seed: Annotated[str, Option(metavar="TEXT", help="Fixes the dice.")] = "rollout",
    game: GameName = Settings.game,
    rules: Rules = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Play out the best plays, or the cube actions: on the same dice, with luck taken out, on all cores."""
    from dicecup_server.cli.experiment_progress import ExperimentBar
    from dicecup_server.experiments import rollout as study

    situation = read_situation(played := load_game(game, rules), position, roll)
    with ExperimentBar() as bar:
        found = run(study.rollout(played, situation, top, trials, bot, seed, bar))
    emit(found, as_json, _print_rollout)


def _print_rollout(found: "Rollout") -> None:
    def figure(value: float | None, error: float | None, sign: str = "+z") -> str | None:
        return within(value, error or None, -math.inf, math.inf, 4, sign)

    print(heading_of(found.position, found.dice))
    rows = (
        [it.move, figure(it.value, it.value_error), figure(it.behind, it.behind_error, "") if place else "", it.trials]
        for place, it in enumerate(found.plays)
    )
    print_table(["Play", "Value", "Behind the best", "Trials"], rows)
    if equities := found.equities:
        kept, taken = (figure(equities[key], equities[f"{key}_error"]) for key in ("no_double", "double_take"))
        print(f"For the doubler: no double {kept}; double and take {taken}; double and pass +1.")
    verdict = f"{found.plays[0].move} is best." if found.is_clear else "These trials cannot tell which is best."
    print(f"{verdict} Each ± spans a 95% interval. Played by {found.played_by}.")


def _print_moves(line: dict[str, Any]) -> None:
    print_table(
        [heading_of(line["position"], line["dice"]), "Reaches"],
        ([play.move, play.position] for play in line["legal"]),
        text_columns=(0, 1),
    )
