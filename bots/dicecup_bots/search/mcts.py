"""Monte Carlo tree search with UCB1 (Kocsis and Szepesvari 2006), sampled dice and random playouts.

Nodes hold no positions: a simulation generates them again on its way down, which costs little beside its playout.
"""

from __future__ import annotations

import cython
from cython import address, cast, pointer, sizeof

if not cython.compiled:
    from dicecup_bots.c_names import (
        INFINITY,
        MAX_NODES,
        MAX_PATH,
        NO_NODE,
        Node,
        log,
        monotonic,
        random_below,
        random_outcome,
        sqrt,
    )
    from dicecup_protocol.games.c_names import State, free
    from dicecup_protocol.games.rules import Rules, allocate


class Mcts:
    rules: Rules
    exploration: float
    random_state: int
    afters: pointer[State]
    tree: pointer[Node]
    size: int

    # The latest search.
    nodes: int  # positions expanded, in the tree and in playouts
    simulations: int
    depth: int  # moves in the tree's longest line

    def __init__(self, rules: Rules) -> None:
        if rules is None:
            raise TypeError("a search needs a game's rules")
        self.rules = rules
        self.afters = cast(pointer[State], allocate(rules.max_plays * sizeof(State)))
        self.tree = cast(pointer[Node], allocate(MAX_NODES * sizeof(Node)))
        # UCB1's constant, the root of 2, is for rewards from 0 to 1. A plain win and a plain loss are 2 points apart.
        self.exploration = 2 * sqrt(2)

    def __dealloc__(self) -> None:
        free(self.afters)
        free(self.tree)

    def best_play(
        self,
        position: str,
        outcome: cython.int,
        simulations: cython.longlong,
        seed: cython.ulonglong,
        deadline: cython.double,
    ) -> tuple[int, float]:
        """The most visited play's place among the legal ones, and its mean points for the mover.

        Runs one simulation at least. `deadline` is on the clock of `time.monotonic`.
        """
        root = cython.declare(State)
        self.rules.read_turn(position, outcome, address(root))
        self.random_state, self.size, self.nodes, self.simulations, self.depth = seed, 1, 0, 0, 0
        self.tree[0].visits, self.tree[0].children, self.tree[0].first_child = 0, 0, NO_NODE
        with cython.nogil:
            while self.simulations == 0 or (self.simulations < simulations and monotonic() < deadline):
                self.simulate(address(root), outcome)
                self.simulations += 1

        best = play = self.tree + self.tree[0].first_child
        while play.next_sibling != NO_NODE:
            play = self.tree + play.next_sibling
            if play.visits > best.visits or (play.visits == best.visits and play.total > best.total):
                best = play
        return best.index, best.total / best.visits

    def random_games(self, position: str, games: cython.int, seed: cython.ulonglong) -> float:
        """The mean points of the player to move, over that many games of random play from before the roll."""
        state = cython.declare(State)
        after = cython.declare(State)
        self.rules.read_turn(position, 0, address(state))
        self.rules.flip(address(state), address(after))
        self.random_state = seed
        total: cython.longlong = 0
        for _ in range(games):
            total -= self.playout(address(after))
        return cast(cython.double, total) / games

    def simulate(self, root: pointer[State], outcome: cython.int) -> cython.void:
        """Walks down to a play that is new to the tree, plays the game out from there, and backs up the points."""
        path = cython.declare(cython.int[MAX_PATH])  # type: ignore[misc, valid-type]
        state, after = root[0], root[0]
        length: cython.int = 0
        roll: cython.int = 0
        while True:
            self.nodes += 1
            play = self.select(roll, self.rules.plays(address(state), outcome, self.afters))
            if play == NO_NODE:
                break
            after = self.afters[self.tree[play].index]
            path[length] = play
            length += 1
            if self.tree[play].visits == 0 or self.rules.result(address(after)) or length == MAX_PATH:
                break
            self.rules.flip(address(after), address(state))
            outcome = random_outcome(address(self.random_state), self.rules)
            roll = self.roll_node(play, outcome)
            if roll == NO_NODE:
                break

        self.depth = max(self.depth, length)
        points = self.playout(address(after))
        for step in range(length - 1, -1, -1):
            self.tree[path[step]].visits += 1
            self.tree[path[step]].total += points
            points = -points

    def select(self, roll: cython.int, plays: cython.int) -> cython.int:
        """The node of an untried play if there is one, else of the play with the highest upper confidence bound."""
        parent = self.tree + roll
        parent.visits += 1
        if parent.children < plays:
            # Starting at random keeps rarely visited rolls from always getting the generator's first play.
            latest = (
                self.tree[parent.first_child].index
                if parent.children
                else random_below(address(self.random_state), plays)
            )
            return self.add_child(roll, (latest + 1) % plays)
        spread = self.exploration * sqrt(log(parent.visits))
        highest: cython.double = -INFINITY
        child: cython.int = parent.first_child
        chosen = child
        while child != NO_NODE:
            node = self.tree + child
            upper = node.total / node.visits + spread / sqrt(node.visits)
            if upper > highest:
                highest, chosen = upper, child
            child = node.next_sibling
        return chosen

    def roll_node(self, play: cython.int, outcome: cython.int) -> cython.int:
        child = self.tree[play].first_child
        while child != NO_NODE and self.tree[child].index != outcome:
            child = self.tree[child].next_sibling
        return child if child != NO_NODE else self.add_child(play, outcome)

    def add_child(self, parent: cython.int, index: cython.int) -> cython.int:
        """The new node, or NO_NODE if the tree is full."""
        if self.size == MAX_NODES:
            return NO_NODE
        node = self.tree + self.size
        node.total, node.visits, node.children, node.first_child = 0.0, 0, 0, NO_NODE
        node.index, node.next_sibling = index, self.tree[parent].first_child
        self.tree[parent].first_child = self.size
        self.tree[parent].children += 1
        self.size += 1
        return self.size - 1

    def playout(self, after: pointer[State]) -> cython.int:
        """The points for the player who has just moved, when both go on choosing uniformly among distinct plays."""
        state = cython.declare(State)
        sign: cython.int = 1
        points = self.rules.result(after)
        while not points:
            self.nodes += 1
            self.rules.flip(after, address(state))
            plays = self.rules.plays(
                address(state), random_outcome(address(self.random_state), self.rules), self.afters
            )
            after = self.afters + random_below(address(self.random_state), plays)
            points, sign = self.rules.result(after), -sign
        return sign * points
