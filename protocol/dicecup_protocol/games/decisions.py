"""The three kinds of turn: what may be answered, and how each is put in words.

These are no methods of `Game`, since a plug-in game may have methods of the same names.
"""

from collections.abc import Sequence

from dicecup_protocol.games.cube_rules import DOUBLE, DROP, ROLL, TAKE, read_cube_action
from dicecup_protocol.games.game import Game, Play, roll_in_words
from dicecup_protocol.games.situation import Decision, Dice, Situation


def options_of(game: Game, position: str, dice: Dice, decision: Decision | None) -> list[Play]:
    """Each has the position as the next player to act sees it."""
    if decision is None or decision is Decision.PLAY:
        return game.legal(position, dice)
    if decision is Decision.DOUBLE:
        return [Play(ROLL, position), Play(DOUBLE, game.flipped(position))]
    return [Play(action, game.flipped(position)) for action in (TAKE, DROP)]


def read_answer(game: Game, position: str, decision: Decision | None, move: str, options: Sequence[Play]) -> Play:
    """Raises IllegalMove."""
    if decision is Decision.DOUBLE or decision is Decision.TAKE:
        move = read_cube_action(decision, move)
    return game.read_move(position, move, options)


def other_side(game: Game, situation: Situation) -> Situation:
    """The `take` that a double would lead to, or the `double` that led to a take."""
    decision = Decision.DOUBLE if situation.decision is Decision.TAKE else Decision.TAKE
    cube, score = situation.cube, situation.score
    return Situation(game.flipped(situation.position), (), decision, cube and cube.flipped(), score and score.flipped())


def on_roll(game: Game, situation: Situation) -> Situation:
    """As the player who rolls next sees it: for a `take`, that is the `double` that led to it."""
    return other_side(game, situation) if situation.decision is Decision.TAKE else situation


def position_option(game: Game, situation: Situation) -> str:
    """What to give as `--position`. With a cube, that holds the cube and the score too."""
    return game.position_text(situation) if game.cube_rules else situation.position


def situation_in_words(game: Game, situation: Situation) -> str:
    where = f"position {position_option(game, situation)}"
    if situation.is_about_cube:
        return f"{where}, asked whether to {situation.decision}"
    return f"{where} with roll {roll_in_words(situation.dice)}" if situation.dice else where
