"""Monte Carlo tree search with UCB1 (Kocsis and Szepesvari 2006) and sampled dice.

Plain, it tries each play once and then plays the game out at random. *Heavy* playouts go by the game's rule of thumb.
With *priors*, all plays of a new roll are valued by the evaluator, and each value counts as so many visits that have
been made already (Gelly and Silver 2007). An *evaluated* leaf has no playout: the best of those values is backed up.

Nodes hold no positions: a simulation generates them again on its way down.
"""

from __future__ import annotations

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
        log,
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


class Mcts:
    random_state: int
    afters: pointer[State]
    candidates: pointer[Candidate]
    tree: pointer[Node]
    size: int

    # The latest search.
    nodes: int  # positions evaluated or expanded, in the tree and in playouts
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
    ) -> dict[int, tuple[float, float]]:
        """By place among the legal plays: the visits, and the mover's points over all of them. Priors are included.

        Runs one simulation at least. `deadline` is on the clock of `time.monotonic`.
        """
        root = cython.declare(State)
        self.kernel.read_turn(position, outcome, address(root))
        self.random_state, self.size, self.nodes, self.simulations, self.depth = seed, 1, 0, 0, 0
        self.tree[0].visits, self.tree[0].children, self.tree[0].first_child = 0, 0, NO_NODE
        with cython.nogil:
            while self.simulations == 0 or (self.simulations < simulations and monotonic() < deadline):
                self.simulate(address(root), outcome)
                self.simulations += 1
        self.kernel.raise_failure()

        plays, child = {}, self.tree[0].first_child
        while child != NO_NODE:
            play = self.tree + child
            plays[play.index] = play.visits + self.priors, play.total + self.priors * play.prior
            child = play.next_sibling
        return plays

    def random_games(self, position: str, games: cython.int, seed: cython.ulonglong) -> float:
        """The mean points of the player to move, over that many games of random play from before the roll."""
        state = cython.declare(State)
        after = cython.declare(State)
        self.kernel.read_turn(position, 0, address(state))
        self.kernel.flip(address(state), address(after))
        self.random_state = seed
        total: cython.longlong = 0
        for _ in range(games):
            total -= self.playout(address(after))
        return cast(cython.double, total) / games

    def simulate(self, root: pointer[State], outcome: cython.int) -> cython.void:
        """Walks down to what is new to the tree, values that, and backs up the points."""
        path = cython.declare(cython.int[MAX_PATH])  # type: ignore[misc, valid-type]
        state, after = root[0], root[0]
        length: cython.int = 0
        roll: cython.int = 0
        points: cython.double = INFINITY  # for the last mover on the path, once known
        while True:
            self.nodes += 1
            plays = self.kernel.plays(address(state), outcome, self.afters)
            if self.priors > 0 and not self.tree[roll].children:
                best = self.expand(roll, plays)
                if self.leaf == EVALUATED:
                    points = -best
                    break
            play = self.select(roll, plays)
            if play == NO_NODE:
                break
            after = self.afters[self.tree[play].index]
            path[length] = play
            length += 1
            is_new: cython.bint = self.tree[play].visits == 0 and self.leaf != EVALUATED
            if is_new or self.kernel.result(address(after)) or length == MAX_PATH:
                break
            self.kernel.flip(address(after), address(state))
            outcome = self.next_outcome(play)
            roll = self.roll_node(play, outcome)
            if roll == NO_NODE:
                break

        self.depth = max(self.depth, length + (points < INFINITY))
        if points == INFINITY:
            points = self.evaluator.value(address(after)) if self.leaf == EVALUATED else self.playout(address(after))
        for step in range(length - 1, -1, -1):
            self.tree[path[step]].visits += 1
            self.tree[path[step]].total += points
            points = -points

    def expand(self, roll: cython.int, plays: cython.int) -> cython.double:
        """Gives a roll its best plays with their priors, if the tree has room for them. Returns the best value."""
        kept = min(plays, self.width)
        self.nodes += plays
        for index in range(plays):
            self.candidates[index].index, self.candidates[index].score = (
                index,
                self.evaluator.value(self.afters + index),
            )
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
        spread = self.exploration * sqrt(log(parent.visits))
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
        points = self.kernel.result(after)
        while not points:
            self.nodes += 1
            self.kernel.flip(after, address(state))
            plays = self.kernel.plays(
                address(state), random_outcome(address(self.random_state), self.kernel), self.afters
            )
            if self.leaf == HEAVY:
                after = self.afters + self.most_promising(address(state), plays)
            else:
                after = self.afters + random_below(address(self.random_state), plays)
            points, sign = self.kernel.result(after), -sign
        return sign * points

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
