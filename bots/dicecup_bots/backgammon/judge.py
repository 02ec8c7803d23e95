"""The shipped network, without search, as the judge of backgammon."""

import hashlib
import math

from dicecup_bots.backgammon.filtered import lookahead
from dicecup_bots.backgammon.network.weights import SHIPPED
from dicecup_bots.search.judge import Judge
from dicecup_protocol import Game
from dicecup_protocol.games import Dice
from dicecup_protocol.games.kernel.adapter import outcome_of


class NetworkJudge(Judge):
    def __init__(self, game: Game) -> None:

        super().__init__(game)
        self.identity = f"network {hashlib.sha256(SHIPPED.read_bytes()).hexdigest()[:12]} at depth 1"
        self._search = lookahead(game.rules, None)

    def play_values(self, position: str, dice: Dice) -> list[float]:
        return self._search.static_values(position, outcome_of(self.game, dice))

    def roll_values(self, position: str) -> list[float]:
        """Through the prefilter, which is three times quicker. A best play that it misses adds noise, but no bias."""
        self._search.begin(math.inf)
        return [-value for value in self._search.roll_values(position, 2, range(len(self.game.rolls)))]
