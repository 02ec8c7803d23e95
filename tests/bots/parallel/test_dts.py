"""Offers, with every task asked for one from its start: far more of them than idle workers would ever cause."""

import random
from collections import Counter

import pytest

from dicecup_bots.parallel import master
from dicecup_bots.parallel.dts import dynamic_tree_splitting
from dicecup_bots.search import deepening
from dicecup_bots.search.deepening import Limit, Setup
from dicecup_bots.search.depth_limited import STOP_TO_OFFER
from dicecup_bots.search.options import Options
from dicecup_bots.search.star import Star
from tests.support.threads import Threads
from tests.support.trees import slow_search, synthetic, worth_of_play


@pytest.mark.slow
async def test_the_value_is_exact_wherever_the_tree_is_split(monkeypatch):
    offers, plain_search = Counter(), master._search

    def counted(work, max_nodes):
        found = plain_search(work, max_nodes)
        if found.offer:
            offers["chance node" if len(found.offer.rolls) > 1 else "below" if found.offer.line else "top"] += 1
        return found

    monkeypatch.setattr(master, "_search", counted)
    monkeypatch.setattr(master, "GO_ON", STOP_TO_OFFER)
    with Threads(3) as executor:
        for seed in range(300):
            game, rng = synthetic(seed, monkeypatch), random.Random(seed)
            monkeypatch.setattr(deepening, "SHORTEST_TASK_MS", rng.choice([0, 0.02]))
            options = Options(width=rng.choice([None, 2]), table=rng.random() < 0.6, probes=rng.choice([None, 2]))
            depth, dice = {1: 8, 2: 5}.get(len(game.rolls), 4), rng.choice([*game.rolls])
            setup, slow = Setup(Star, game.name, game.rules, options=options), slow_search(game, width=options.width)
            found = await master.deepen_in_parallel(
                dynamic_tree_splitting, setup, "0", dice, Limit(depth), executor, rng.randint(1, 3)
            )
            true, reached = pytest.approx(slow("0", dice, depth), abs=1e-9), game.legal("0", dice)[found.play].position
            assert (found.value, worth_of_play(game, slow, reached, depth)) == (true, true), seed
    assert min(offers[kind] for kind in ("chance node", "top", "below")) > 20
