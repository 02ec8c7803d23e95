"""The top of a search as it went, with its values and what it pruned."""

import math
from dataclasses import dataclass, field

from dicecup_bots.search.deepening import Setup
from dicecup_bots.search.expectimax import Expectimax
from dicecup_protocol.games import Dice, outcome_of

MOST_MOVES = 6
MOST_LINES = 250


@dataclass
class Twig:
    """One play. Its value is for the player at the root; None if it was never searched."""

    dice: Dice
    move: str
    position: str
    value: float | None
    relation: str  # of the true value to `value`: "=", "<=" or ">="
    ends_game: bool
    replies: list["Twig"] = field(default_factory=list)


def search_tree(setup: Setup, position: str, dice: Dice, depth: int) -> list[Twig]:
    """One search straight to `depth`, shown for as many moves as fit in `MOST_LINES`, and one at least."""
    game, search = setup.game, setup.algorithm(setup.new_evaluator(), setup.options)
    search.start_move(1)
    search.trace_plies(min(depth, MOST_MOVES if len(game.rolls) == 1 else 2))
    search.best_play(position, outcome_of(game, dice), depth, math.inf)
    trace, order = search.trace, {path: place for place, path in enumerate(search.trace)}
    opened = {path[:-2] for path in trace}

    def twigs_of(position: str, dice: Dice, path: tuple[int, ...]) -> list[tuple[Twig, tuple[int, ...]]]:
        twigs, sign = [], -1 if len(path) % 4 else 1
        for index, play in enumerate(game.legal(position, dice)):
            way = (*path, outcome_of(game, dice), index)
            twig = Twig(dice, play.move, play.position, None, "=", bool(game.result(play.position)))
            if way in trace:
                value, alpha, beta = trace[way]
                is_bound = setup.algorithm is not Expectimax
                side = is_bound * ((beta <= value < game.max_points) - (-game.max_points < value <= alpha))
                twig.value, twig.relation = sign * value + 0.0, ("=", ">=", "<=")[sign * side]
            twigs.append((twig, way))
        return sorted(twigs, key=lambda entry: order.get(entry[1], math.inf))

    level = top = twigs_of(position, dice, ())
    lines = len(top)
    while level:
        below = [
            (twig, [entry for roll in game.rolls for entry in twigs_of(twig.position, roll, way)])
            for twig, way in level
            if way in opened
        ]
        level = [entry for _, entries in below for entry in entries]
        if (lines := lines + len(level)) > MOST_LINES:
            break
        for twig, entries in below:
            twig.replies = [reply for reply, _ in entries]
    return [twig for twig, _ in top]
