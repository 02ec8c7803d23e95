"""Seeded synthetic games, and a slow and obvious expectimax for any game."""

import random
from functools import cache
from pathlib import Path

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
        self.draws, self.extra_turns = rng.choice([0, 0.15]), rng.choice([0, 0.3])

    @cache  # noqa: B019
    def legal(self, position, dice):
        rng = random.Random(f"{self.rules}/{position}/{dice}")
        return [Play(str(reached), str(reached)) for reached in rng.sample(range(1, self.size), rng.randint(1, 4))]

    @cache  # noqa: B019
    def result(self, position):
        rng = random.Random(f"{self.rules}/{position}/result")
        return rng.randint(1, self.max_points) if position != "0" and rng.random() < self.endings else 0

    @cache  # noqa: B019
    def is_draw(self, position):
        goes_on = position == "0" or self.result(position)
        return not goes_on and random.Random(f"{self.rules}/{position}/draw").random() < self.draws

    @cache  # noqa: B019
    def moves_again(self, position):
        is_over = self.result(position) or self.is_draw(position)
        return not is_over and random.Random(f"{self.rules}/{position}/again").random() < self.extra_turns

    @cache  # noqa: B019
    def estimate(self, position):
        return self.max_points * random.Random(f"{self.rules}/{position}").randint(-self.steps, self.steps) / self.steps

    start = roll = canonical = board = None


def synthetic(seed, monkeypatch):
    monkeypatch.setitem(GAMES, Synthetic.name, f"{__name__}:Synthetic")
    return load_game(Synthetic.name, str(seed))


def boxes(rules, monkeypatch):
    """The example of a game with draws and extra turns."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples/boxes")
    monkeypatch.setitem(GAMES, "boxes", "boxes:Boxes")
    return load_game("boxes", rules)


def is_over(game, position):
    return bool(game.result(position)) or game.is_draw(position)


def worth_of_play(game, slow, reached, depth, singular=0):
    """For its maker, by a `slow_search`. `depth` counts the play itself."""
    if is_over(game, reached):
        return game.result(reached)
    return (1 if game.moves_again(reached) else -1) * slow(reached, None, depth - 1, singular)


def slow_search(game, evaluate=None, width=None, quiescence=0, is_volatile=None):
    """Gives `value(position, dice, depth, singular)`, for the mover; with no dice, before the roll."""
    evaluate = evaluate or (lambda position: (game.result if is_over(game, position) else game.estimate)(position))

    @cache
    def value(position, dice, depth, singular=0, is_root=False):
        if dice is None:
            total = sum(ways * value(position, roll, depth, singular) for roll, ways in game.rolls.items())
            return total / sum(game.rolls.values())
        ranked = sorted((play.position for play in game.legal(position, dice)), key=evaluate, reverse=True)
        stands_out = len(ranked) == 1 or evaluate(ranked[0]) - evaluate(ranked[1]) > 0.2

        def after(reached):
            if is_over(game, reached) or (depth <= 1 and not (depth + quiescence > 1 and is_volatile(reached))):
                return evaluate(reached)
            extra = bool(singular) and depth > 1 and stands_out and reached == ranked[0] and not is_root
            return worth_of_play(game, value, reached, depth + extra, singular - extra)

        return max(map(after, ranked[: width if depth > 1 else None]))

    return value
