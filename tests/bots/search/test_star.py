"""Every exact variant against a slow expectimax, on deep synthetic trees with uneven chances, ties and any window."""

import itertools
import math
import random

import pytest

from dicecup_bots.search.deepening import Limit, Setup, deepen
from dicecup_bots.search.evaluator import Evaluator
from dicecup_bots.search.expectimax import Expectimax
from dicecup_bots.search.options import Options
from dicecup_bots.search.star import Star
from dicecup_protocol import DicecupError, Game, Play
from dicecup_protocol.games.kernel.adapter import new_kernel
from tests.support.trees import slow_search, synthetic, worth_of_play

BARE = Options(probes=0, ordering=False, killers=False, table=False, deepening=False)


def any_options(rng, **fixed):
    switches = {name: rng.random() < 0.6 for name in ("ordering", "killers", "table", "deepening")}
    return Options(width=rng.choice([None, None, 2]), probes=rng.choice([None, 0, 1, 2, 5]), **switches, **fixed)


def depth_for(game):
    return 9 if game.size < 100 else {1: 8, 2: 5, 3: 4, 4: 4}[len(game.rolls)]


@pytest.mark.slow
def test_any_window_gives_the_value_or_a_true_bound(monkeypatch):
    """One search is asked again and again, so that it meets its own bounds in the table."""
    for seed in range(300):
        game, rng = synthetic(seed, monkeypatch), random.Random(seed)
        options = any_options(rng)
        search, slow = Star(Evaluator(new_kernel(game)), options), slow_search(game, width=options.width)
        search.start_move(1)
        for _ in range(8):
            depth = rng.randint(1, min(depth_for(game), 9 if options.table else 4))
            true = slow("0", None, depth)
            edges = [true, true + rng.gauss(0, 0.05), rng.uniform(-3, 3), rng.uniform(-1, 1), -math.inf, math.inf]
            alpha, beta = sorted(rng.sample(sorted(set(edges)), 2))
            found = search.node_value("0", None, depth, math.inf, alpha, beta)
            assert found <= true + 1e-9 or found <= alpha + 1e-9, seed
            assert found >= true - 1e-9 or found >= beta - 1e-9, seed


@pytest.mark.parametrize("singular", [0, 2])
@pytest.mark.slow
def test_the_play_chosen_has_the_true_value(monkeypatch, singular):
    for seed in range(150):
        game, rng = synthetic(seed, monkeypatch), random.Random(seed)
        options, dice = any_options(rng, singular=singular), rng.choice(list(game.rolls))
        depth, slow = min(depth_for(game), 5) - bool(singular), slow_search(game, width=options.width)
        true = pytest.approx(slow("0", dice, depth, singular, is_root=True), abs=1e-9)
        for algorithm in (Star, Expectimax)[: 1 + (seed % 5 == 0)]:
            found = deepen(Setup(algorithm, game.name, game.rules, options=options), "0", dice, Limit(depth))
            reached = game.legal("0", dice)[found.play].position
            assert found.value == true, seed
            assert worth_of_play(game, slow, reached, depth, singular) == true, seed


class Ordered(Game):
    """A uniform tree in which the first play is always strictly the best."""

    start = roll = canonical = board = None

    def __init__(self, branches):
        super().__init__("")
        self.branches, self.leaves = branches, 0

    def legal(self, position, dice):
        return [Play(str(play), position + str(play)) for play in range(self.branches)]

    def result(self, position):
        return 0

    def estimate(self, position):
        self.leaves += 1
        return -sum(int(play) * (-0.1) ** ply for ply, play in enumerate(position)) * (-1) ** (len(position) - 1) / 10


@pytest.mark.parametrize(("branches", "depth"), list(itertools.product([2, 3, 5], [1, 2, 3, 4, 5, 6])))
def test_alpha_beta_meets_the_best_case_of_knuth_and_moore(branches, depth):
    game = Ordered(branches)
    assert Star(Evaluator(new_kernel(game)), BARE).best_play("", 0, depth, math.inf) == (0, 0)
    assert game.leaves == branches ** math.ceil(depth / 2) + branches ** (depth // 2) - 1


@pytest.mark.parametrize(
    ("legal", "error"),
    [
        (lambda *_: 1 / 0, ZeroDivisionError),
        (lambda *_: [], DicecupError),
        (lambda *_: [Play("", "x" * 128)], DicecupError),
    ],
)
def test_a_fault_in_a_plain_game_ends_the_search_and_is_raised(legal, error):
    game = Ordered(2)
    game.legal = legal
    with pytest.raises(error):
        Star(Evaluator(new_kernel(game)), BARE).best_play("", 0, 50, math.inf)
