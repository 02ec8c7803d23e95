"""The top of a search as it went, with its values and what it pruned."""

import math
from dataclasses import dataclass, field

from dicecup_bots.search.deepening import Setup
from dicecup_bots.search.expectimax import Expectimax
from dicecup_protocol.games import Dice
from dicecup_protocol.games.kernel.adapter import outcome_of

MOST_MOVES = 6
MOST_LINES = 250


@dataclass
class TreeNode:
    """One play. Its value is for the player at the root; None if it was never searched."""

    dice: Dice
    move: str
    position: str
    value: float | None
    relation: str  # of the true value to `value`: "=", "<=" or ">="
    ends_game: bool
    is_draw: bool
    moves_again: bool
    replies: list["TreeNode"] = field(default_factory=list)


def search_tree(setup: Setup, position: str, dice: Dice, depth: int) -> list[TreeNode]:
    """One search straight to `depth`, shown for as many moves as fit in `MOST_LINES`, and one at least."""
    game, search = setup.game, setup.algorithm(setup.new_evaluator(), setup.options)
    search.start_move(1)
    search.trace_plies(min(depth, MOST_MOVES if len(game.rolls) == 1 else 2))
    search.best_play(position, outcome_of(game, dice), depth, math.inf)
    trace, order = search.trace, {path: place for place, path in enumerate(search.trace)}
    opened = {path[:-2] for path in trace}
    signs: dict[tuple[int, ...], int] = {(): 1}  # of the player to move; 1 for the one at the root

    def nodes_of(position: str, dice: Dice, path: tuple[int, ...]) -> list[tuple[TreeNode, tuple[int, ...]]]:
        nodes, sign = [], signs[path]
        for index, play in enumerate(game.legal(position, dice)):
            way = (*path, outcome_of(game, dice), index)
            is_draw, moves_again = game.is_draw(play.position), game.moves_again(play.position)
            ends_game = is_draw or bool(game.result(play.position))
            node = TreeNode(dice, play.move, play.position, None, "=", ends_game, is_draw, moves_again)
            signs[way] = sign if moves_again else -sign
            if way in trace:
                value, alpha, beta = trace[way]
                node.value = sign * value + 0.0  # the sum turns -0.0 into 0.0
                if setup.algorithm is not Expectimax:
                    is_lower, is_upper = beta <= value < game.max_points, -game.max_points < value <= alpha
                    if is_lower != is_upper:  # a bound for the mover is the opposite one for its opponent
                        node.relation = ">=" if is_lower == (sign > 0) else "<="
            nodes.append((node, way))
        return sorted(nodes, key=lambda entry: order.get(entry[1], math.inf))

    level = top = nodes_of(position, dice, ())
    lines = len(top)
    while level:
        below = [
            (node, [entry for roll in game.rolls for entry in nodes_of(node.position, roll, way)])
            for node, way in level
            if way in opened
        ]
        level = [entry for _, entries in below for entry in entries]
        if (lines := lines + len(level)) > MOST_LINES:
            break
        for node, entries in below:
            node.replies = [reply for reply, _ in entries]
    return [node for node, _ in top]
