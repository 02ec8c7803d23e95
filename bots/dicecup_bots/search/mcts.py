"""Monte Carlo tree search with UCB1 (Kocsis and Szepesvari 2006) and sampled dice.

Plain, it tries each play once and then plays the game out at random. *Heavy* playouts go by the game's rule of thumb.
With *priors*, all plays of a new roll are valued by the evaluator, and each value counts as so many visits that have
been made already (Gelly and Silver 2007). An *evaluated* leaf has no playout: the best of those values is backed up.

The tree holds no positions: a simulation generates them again on its way down. Work is counted in the same nodes as
in a depth-limited search: listing the plays of one roll, or visiting the position that a play reaches.
"""

from __future__ import annotations

from typing import Any

import cython
from cython import address, cast, pointer, sizeof

if not cython.compiled:
    from dicecup_bots.search.c_names import (
        EVALUATED,
        HEAVY,
        INFINITY,
        MAX_NODES,
        MAX_PATH,
        NO_NODE,
        RANDOM,
        Candidate,
        Node,
        frexp,
        is_over,
        keeps_turn,
        monotonic,
        outcome_of,
        random_below,
        random_outcome,
        sqrt,
    )
    from dicecup_bots.search.depth_limited import bring_forward
    from dicecup_bots.search.evaluator import Evaluator
    from dicecup_protocol.games.kernel.c_names import State, free
    from dicecup_protocol.games.kernel.kernel import allocate

LEAVES = {"random": RANDOM, "heavy": HEAVY, "eval": EVALUATED}
# UCB1's constant, the root of 2, is for rewards from 0 to 1. A plain win and a plain loss are 2 points apart.
UCB1_POINTS = 2 * 2**0.5


def logarithm(number: cython.double) -> cython.double:
    """To about 1e-5. The C library's would round differently from one machine to the next, and so would a search."""
    exponent: cython.int = 0
    fraction = frexp(number, address(exponent))
    ratio = (2 * fraction - 1) / (2 * fraction + 1)
    square = ratio * ratio
    return (exponent - 1) * 0.6931471805599453 + ratio * (
        2 + square * (2 / 3.0 + square * (2 / 5.0 + square * 2 / 7.0))
    )


class Mcts:
    random_state: int
    afters: pointer[State]
    candidates: pointer[Candidate]
    tree: pointer[Node]
    size: int

    # The latest search.
    max_nodes: float
    nodes: int  # in the tree and in playouts
    stopped: bool  # by `max_nodes`, in the middle of a simulation
    simulations: int
    depth: int  # moves in the tree's longest line

    def __init__(
        self,
        evaluator: Evaluator,
        leaf: str = "random",
        exploration: float = UCB1_POINTS,
        priors: float = 0.0,
        width: int | None = None,
    ) -> None:
        """`exploration` is in points. `width` needs priors or an evaluated leaf, which is a prior of one visit."""
        if evaluator is None or (width is not None and width < 1):
            raise ValueError("a search needs an evaluator, and a width of at least 1")
        self.evaluator, self.kernel, self.leaf, self.exploration = (
            evaluator,
            evaluator.kernel,
            LEAVES[leaf],
            exploration,
        )
        self.priors = max(priors, 1.0 if self.leaf == EVALUATED else 0.0)
        self.width = min(width or self.kernel.max_plays, self.kernel.max_plays)
        self.afters = cast(pointer[State], allocate(self.kernel.max_plays * sizeof(State)))
        self.candidates = cast(pointer[Candidate], allocate(self.kernel.max_plays * sizeof(Candidate)))
        self.tree = cast(pointer[Node], allocate(MAX_NODES * sizeof(Node)))

    def __dealloc__(self) -> None:
        free(self.afters)
        free(self.candidates)
        free(self.tree)

    def search(
        self,
        position: str,
        outcome: cython.int,
        simulations: cython.longlong,
        seed: cython.ulonglong,
        deadline: cython.double,
        max_nodes: cython.double = INFINITY,
    ) -> dict[int, tuple[float, float]]:
        """By place among the legal plays: the visits, and the mover's points over all of them. Priors are included.

        It begins one simulation at least, and drops one that `max_nodes` cuts short. `deadline` is on the clock of
        `time.monotonic`.
        """
        root = cython.declare(State)
        self.kernel.read_turn(position, outcome, address(root))
        self.random_state, self.size, self.nodes, self.simulations, self.depth = seed, 1, 0, 0, 0
        self.tree[0].visits, self.tree[0].children, self.tree[0].first_child = 0, 0, NO_NODE
        self.max_nodes, self.stopped = max_nodes, False
        with cython.nogil:
            while self.simulations == 0 or (self.simulations < simulations and monotonic() < deadline):
                self.simulate(address(root), outcome)
                if self.stopped or self.kernel.failure is not None:
                    break
                self.simulations += 1
        self.kernel.raise_failure()

        plays, child = {}, self.tree[0].first_child
        while child != NO_NODE:
            play = self.tree + child
            plays[play.index] = play.visits + self.priors, play.total + self.priors * play.prior
            child = play.next_sibling
        return plays

    def set_worth(self, worth: Any) -> None:
        self.evaluator.set_worth(worth)

    def random_games(self, position: str, games: cython.int, seed: cython.ulonglong) -> float:
        """The mean points of the player to move, over that many games of random play from before the roll."""
        state = cython.declare(State)
        after = cython.declare(State)
        self.kernel.read_turn(position, 0, address(state))
        self.kernel.flip(address(state), address(after))
        self.random_state, self.max_nodes, self.stopped = seed, INFINITY, False
        total: cython.longlong = 0
        sign: cython.int = 1 if keeps_turn(self.kernel, address(after)) else -1
        for _ in range(games):
            total += sign * self.playout(address(after))
        return cast(cython.double, total) / games

    def take_node(self) -> cython.bint:
        """Counts one, unless none is left."""
        self.stopped = self.nodes >= self.max_nodes
        self.nodes += not self.stopped
        return not self.stopped

    def simulate(self, root: pointer[State], outcome: cython.int) -> cython.void:
        """Walks down to what is new to the tree, values that, and backs up the points."""
        path = cython.declare(cython.int[MAX_PATH])  # type: ignore[misc, valid-type]
        signs = cython.declare(cython.short[MAX_PATH])  # type: ignore[misc, valid-type]
        state, after = root[0], root[0]
        length: cython.int = 0
        roll: cython.int = 0
        points: cython.double = INFINITY  # for the mover at the root, once known
        sign: cython.int = 1  # of the player to move; -1 for the opponent of the one at the root
        while self.take_node():
            plays = self.kernel.plays(address(state), outcome, self.afters)
            if self.priors > 0 and not self.tree[roll].children:
                self.evaluator.side = sign < 0
                best = self.expand(roll, plays)
                if self.leaf == EVALUATED or self.stopped:
                    points = sign * best
                    break
            play = self.select(roll, plays)
            if play == NO_NODE or not self.take_node():
                break
            after = self.afters[self.tree[play].index]
            path[length], signs[length] = play, sign
            length += 1
            is_new: cython.bint = self.tree[play].visits == 0 and self.leaf != EVALUATED
            if is_new or is_over(self.kernel, address(after)) or length == MAX_PATH:
                break
            self.kernel.flip(address(after), address(state))
            sign = sign if keeps_turn(self.kernel, address(after)) else -sign
            outcome = self.next_outcome(play)
            roll = self.roll_node(play, outcome)
            if roll == NO_NODE:
                break

        self.depth = max(self.depth, length + (points < INFINITY))
        if points == INFINITY and not self.stopped:
            self.evaluator.side = signs[length - 1] < 0
            points = self.evaluator.value(address(after)) if self.leaf == EVALUATED else self.playout(address(after))
            points *= signs[length - 1]
            if self.leaf != EVALUATED and self.evaluator.has_worth:
                won = cast(cython.int, points)
                points = self.evaluator.worth[0][won] if won >= 0 else -self.evaluator.worth[1][-won]
        for step in range(0 if self.stopped else length):
            self.tree[path[step]].visits += 1
            self.tree[path[step]].total += signs[step] * points

    def expand(self, roll: cython.int, plays: cython.int) -> cython.double:
        """Gives a roll its best plays with their priors, if the tree has room for them. Returns the best value."""
        if self.nodes + plays > self.max_nodes:
            plays, self.stopped = cast(cython.int, self.max_nodes - self.nodes), True
        kept = min(plays, self.width)
        self.nodes += plays
        for index in range(plays):
            self.candidates[index].index = index
        self.evaluator.score(self.afters, self.candidates, plays)
        bring_forward(self.candidates, plays, kept)
        for rank in range(kept - 1 if self.size + kept <= MAX_NODES else -1, -1, -1):
            child = self.add_child(roll, self.candidates[rank].index)
            self.tree[child].prior = self.candidates[rank].score
        return self.candidates[0].score

    def select(self, roll: cython.int, plays: cython.int) -> cython.int:
        """The node of an untried play if there is one, else of the play with the highest upper confidence bound."""
        parent = self.tree + roll
        parent.visits += 1
        if self.priors == 0 and parent.children < plays:
            # Starting at random keeps rarely visited rolls from always getting the generator's first play.
            latest = (
                self.tree[parent.first_child].index
                if parent.children
                else random_below(address(self.random_state), plays)
            )
            return self.add_child(roll, (latest + 1) % plays)
        spread = self.exploration * sqrt(logarithm(parent.visits))
        highest: cython.double = -INFINITY
        child: cython.int = parent.first_child
        chosen = child
        while child != NO_NODE:
            node = self.tree + child
            visits = node.visits + self.priors
            upper = (node.total + self.priors * node.prior) / visits + spread / sqrt(visits)
            if upper > highest:
                highest, chosen = upper, child
            child = node.next_sibling
        return chosen

    def next_outcome(self, play: cython.int) -> cython.int:
        """Without playouts the dice are all the noise there is, so they are dealt evenly, from a random start."""
        if self.leaf != EVALUATED:
            return random_outcome(address(self.random_state), self.kernel)
        start: cython.ulonglong = self.random_state + play * 7919
        stride: cython.ulonglong = 1_000_003  # a prime, so that every ticket comes once before any comes again
        ticket = random_below(address(start), self.kernel.total_weight) + self.tree[play].visits * stride
        return outcome_of(ticket % self.kernel.total_weight, self.kernel)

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
        node.total, node.prior, node.visits, node.children, node.first_child = 0.0, 0.0, 0, 0, NO_NODE
        node.index, node.next_sibling = index, self.tree[parent].first_child
        self.tree[parent].first_child = self.size
        self.tree[parent].children += 1
        self.size += 1
        return self.size - 1

    def playout(self, after: pointer[State]) -> cython.int:
        """The points for the player who has just moved, when both go on at random or by the rule of thumb."""
        state = cython.declare(State)
        sign: cython.int = 1
        while not is_over(self.kernel, after) and self.take_node() and self.take_node():
            sign = sign if keeps_turn(self.kernel, after) else -sign
            self.kernel.flip(after, address(state))
            plays = self.kernel.plays(
                address(state), random_outcome(address(self.random_state), self.kernel), self.afters
            )
            if self.leaf == HEAVY:
                after = self.afters + self.most_promising(address(state), plays)
            else:
                after = self.afters + random_below(address(self.random_state), plays)
        return sign * self.kernel.result(after)

    def most_promising(self, state: pointer[State], plays: cython.int) -> cython.int:
        """Ties go by chance."""
        chosen: cython.int = 0
        highest: cython.int = 0
        for index in range(plays):
            score = 256 * self.kernel.promise(state, self.afters + index) + random_below(
                address(self.random_state), 256
            )
            if index == 0 or score > highest:
                chosen, highest = index, score
        return chosen
