"""Seeded synthetic games, and a slow and obvious expectimax for any game."""

import random
from functools import cache

from dicecup_protocol import Game, Play
from dicecup_protocol.games import load_game
from dicecup_protocol.games.registry import GAMES


class Synthetic(Game):
    """Its rules are a seed. Positions are numbers, so few that lines meet again, at the same depth and at others."""

    name = "synthetic"
    rule_names = tuple(map(str, range(10_000)))

    def __init__(self, rules):
        rng = random.Random(rules)
        faces = rng.choice([1, 1, 2, 3, 4])
        rolls = {(face,): rng.choice([1, 1, 2, 7, 30]) for face in range(faces)} if faces > 1 else None
        super().__init__(rules, rng.choice([1, 3]), rolls)
        self.size, self.steps = rng.choice([15, 60, 10**6]), rng.choice([1, 4, 1000])  # few steps make ties
        self.endings = rng.choice([0, 0.1, 0.4])

    @cache  # noqa: B019
    def legal(self, position, dice):
        rng = random.Random(f"{self.rules}/{position}/{dice}")
        return [Play(str(reached), str(reached)) for reached in rng.sample(range(1, self.size), rng.randint(1, 4))]

    @cache  # noqa: B019
    def result(self, position):
        rng = random.Random(f"{self.rules}/{position}/result")
        return rng.randint(1, self.max_points) if position != "0" and rng.random() < self.endings else 0

    @cache  # noqa: B019
    def estimate(self, position):
        return self.max_points * random.Random(f"{self.rules}/{position}").randint(-self.steps, self.steps) / self.steps

    start = roll = canonical = board = None


def synthetic(seed, monkeypatch):
    monkeypatch.setitem(GAMES, Synthetic.name, f"{__name__}:Synthetic")
    return load_game(Synthetic.name, str(seed))


def slow_search(game, evaluate=None, width=None, quiescence=0, is_volatile=None):
    """Gives `value(position, dice, depth, singular)`, for the mover; with no dice, before the roll."""
    evaluate = evaluate or (lambda position: game.result(position) or game.estimate(position))

    @cache
    def value(position, dice, depth, singular=0, is_root=False):
        if dice is None:
            total = sum(ways * value(position, roll, depth, singular) for roll, ways in game.rolls.items())
            return total / sum(game.rolls.values())
        ranked = sorted((play.position for play in game.legal(position, dice)), key=evaluate, reverse=True)
        stands_out = len(ranked) == 1 or evaluate(ranked[0]) - evaluate(ranked[1]) > 0.2

        def after(reached):
            if game.result(reached) or (depth <= 1 and not (depth + quiescence > 1 and is_volatile(reached))):
                return evaluate(reached)
            extra = bool(singular) and depth > 1 and stands_out and reached == ranked[0] and not is_root
            return -value(reached, None, depth - 1 + extra, singular - extra)

        return max(map(after, ranked[: width if depth > 1 else None]))

    return value
