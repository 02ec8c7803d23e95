"""The nodes at the top of a tree, as the master of a parallel search holds them."""

import math
from typing import NamedTuple

from dicecup_bots.search.deepening import Setup, searcher


class Node(NamedTuple):
    """Its value is for the player to move. In a game without dice there is no node before the roll.

    On an extra turn its value is for the other player instead, so that a play is always worth minus its node.
    """

    position: str
    outcome: int | None  # None before the roll
    is_extra_turn: bool = False
    side: int = 0  # to move; told only where the score makes the two sides' values differ

    @property
    def for_mover(self) -> "Node":
        return self._replace(is_extra_turn=False)


class Branch(NamedTuple):
    play: int
    node: Node
    points: float | None  # None unless it ends the game


class Window(NamedTuple):
    alpha: float = -math.inf
    beta: float = math.inf

    @property
    def is_open(self) -> bool:
        """Whether it is unbounded, as it is only along the principal variation."""
        return self.alpha == -math.inf and self.beta == math.inf

    def for_reply(self, best: float = -math.inf) -> "Window":
        return Window(-self.beta, -max(self.alpha, best))


def branches_of(setup: Setup, node: Node) -> tuple[list[Branch], int]:
    """The plays of a roll that the serial search would keep, in its order; and the nodes that it took to order them."""
    assert node.outcome is not None
    game, search = setup.game, searcher(setup, node.side)
    search.halt_on(bytearray(1))
    legal, outcome = game.legal(node.position, list(game.rolls)[node.outcome]), None if len(game.rolls) > 1 else 0
    branches = []
    for play in search.ordered_plays(node.position, node.outcome):
        reached = legal[play].position
        points = game.result(reached) or (0 if game.is_draw(reached) else None)
        after = Node(reached, outcome, game.moves_again(reached), 1 - node.side if setup.worth else 0)
        branches.append(Branch(play, after, setup.worth[node.side][points - 1] if points and setup.worth else points))
    return branches, search.nodes
