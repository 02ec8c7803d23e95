"""What each way of ending one game is worth, at each value that the cube may reach."""

from collections.abc import Callable
from typing import NamedTuple

from dicecup_bots.search.judge import Scale
from dicecup_protocol.games.cube_rules import CubeRules
from dicecup_protocol.games.situation import Cube, Owner, Score

LEVELS = 7  # as in model.pxd


class Stakes(NamedTuple):
    """Side 0 is the player who is asked. A level is a number of further doublings. Values are normalised."""

    won: list[list[list[float]]]  # by side and level: its value after a plain win, a gammon and a backgammon
    is_alive: list[list[bool]]  # by side and level
    owner: int | None
    jacoby: bool
    scale: Scale


def stakes_of(rules: CubeRules, cube: Cube, score: Score | None, points_after: Callable[[int], float]) -> Stakes:
    """`points_after` gives side 0's expected points if it wins so many in this game, or loses so many if negative."""
    up, down = points_after(cube.value), points_after(-cube.value)
    scale, values = Scale((up + down) / 2, (up - down) / 2), [cube.value << level for level in range(LEVELS)]
    won = [
        [
            [sign * (points_after(sign * kind * value) - scale.middle) / scale.unit for kind in (1, 2, 3)]
            for value in values
        ]
        for sign in (1, -1)
    ]
    is_alive = [
        [not rules.why_no_double(Cube(value), own) for value in values] for own in (score, score and score.flipped())
    ]
    return Stakes(won, is_alive, {Owner.MINE: 0, Owner.THEIRS: 1}.get(cube.owner), rules.jacoby, scale)
