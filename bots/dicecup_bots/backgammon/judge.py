"""The shipped network as the judge of backgammon."""

import hashlib
import math

from dicecup_bots.backgammon.cube.equities import DOUBLE_PASS, Equities
from dicecup_bots.backgammon.cube.lookahead import CubefulLookahead
from dicecup_bots.backgammon.cube.match_equity import stakes_in
from dicecup_bots.backgammon.cube.search import OUTCOMES, cubeful_lookahead, decide
from dicecup_bots.backgammon.filtered import lookahead
from dicecup_bots.backgammon.network.weights import SHIPPED
from dicecup_bots.search.judge import Judge, Scale
from dicecup_protocol import Game
from dicecup_protocol.games.decisions import other_side
from dicecup_protocol.games.kernel.adapter import outcome_of
from dicecup_protocol.games.situation import Decision, Situation

# A cube error is the small difference of two values, which one roll ahead does not tell apart well enough.
CUBE_DEPTHS = range(2, 4)


class NetworkJudge(Judge):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.identity = f"network {hashlib.sha256(SHIPPED.read_bytes()).hexdigest()[:12]} at depth 1"

    def values(self, situation: Situation) -> list[float]:
        return lookahead(self.game.rules, None).static_values(situation.position, outcome_of(self.game, situation.dice))

    def roll_values(self, situation: Situation) -> list[float]:
        """Through the prefilter, which is three times quicker. A best play that it misses adds noise, but no bias."""
        search = lookahead(self.game.rules, None)
        search.begin(math.inf)
        return [-value for value in search.roll_values(situation.position, 2, OUTCOMES)]


class CubefulJudge(NetworkJudge):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.identity += ", cubeful"

    def scale(self, situation: Situation) -> Scale:
        return stakes_in(self.game.rules, situation).scale

    def values(self, situation: Situation) -> list[float]:
        if situation.decision is Decision.DOUBLE:
            equities = self._equities(situation, Decision.DOUBLE)
            return [equities.no_double, equities.doubled]
        if situation.decision is Decision.TAKE:
            return [-self._equities(other_side(self.game, situation), Decision.TAKE).double_take, -DOUBLE_PASS]
        return self._search(situation).static_values(situation.position, outcome_of(self.game, situation.dice))

    def roll_values(self, situation: Situation) -> list[float]:
        return [kept for kept, _ in self._search(situation).roll_equities(situation.position, 0, 2, OUTCOMES)]

    def _equities(self, offer: Situation, decision: Decision) -> Equities:
        return decide(self._search(offer), offer.position, decision, CUBE_DEPTHS).equities

    def _search(self, situation: Situation) -> CubefulLookahead:
        search = cubeful_lookahead(self.game.rules, situation, None)
        search.begin(math.inf)
        return search
