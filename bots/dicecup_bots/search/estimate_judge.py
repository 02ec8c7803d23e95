"""The judge of a plug-in game: expectimax on the game's own `estimate`."""

import itertools
import math
import statistics
import zlib
from functools import lru_cache

from dicecup_bots.search.judge import Judge
from dicecup_protocol import Game
from dicecup_protocol.games.conformance import random_turns
from dicecup_protocol.games.situation import Situation

LEAVES = 200  # that a turn may cost, about; twenty times as many for each further depth
MOST_ROLLS_AHEAD = 6
SAMPLE_TURNS = 200
VALUES_KEPT = 100_000


def has_estimate(game: Game) -> bool:
    return type(game).estimate is not Game.estimate


class EstimateJudge(Judge):
    """How far it looks follows from the game's branching in seeded random play, so it is the same on any machine."""

    def __init__(self, game: Game, depth: float = 1) -> None:
        super().__init__(game, depth)
        self.rates_plays = has_estimate(game)
        sample = [game.legal(*turn) for turn in itertools.islice(random_turns(game, SAMPLE_TURNS), SAMPLE_TURNS)]
        branching = max(2, len(game.rolls) * statistics.fmean(map(len, sample)))
        self._ahead = min(max(int(math.log(LEAVES * 20 ** (depth - 1), branching)) - 1, 0), MOST_ROLLS_AHEAD)
        self._ways = sum(game.rolls.values())
        self._value = lru_cache(VALUES_KEPT)(self._value_after)
        digest = zlib.crc32(repr([round(self._value(plays[0].position, 0), 6) + 0.0 for plays in sample]).encode())
        self.identity = f"the estimate {digest:08x} of {game.name}, searched to depth {self._ahead + 1}"

    def values(self, situation: Situation) -> list[float]:
        return [self._value(play.position, self._ahead) for play in self.game.legal(situation.position, situation.dice)]

    def _value_after(self, position: str, ahead: int) -> float:
        """For the player who has just moved."""
        game = self.game
        if (points := game.result(position)) or game.is_draw(position):
            return points
        if not ahead:
            return max(-game.max_points, min(game.estimate(position), game.max_points))
        total = sum(
            ways * max(self._value(play.position, ahead - 1) for play in game.legal(position, dice))
            for dice, ways in game.rolls.items()
        )
        return total / self._ways * (1 if game.moves_again(position) else -1)
