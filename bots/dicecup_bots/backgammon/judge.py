"""The shipped network as the judge of backgammon."""

import hashlib
import math
from pathlib import Path

from dicecup_bots.backgammon.cube.equities import DOUBLE_PASS, Equities
from dicecup_bots.backgammon.cube.lookahead import CubefulLookahead
from dicecup_bots.backgammon.cube.match_equity import stakes_in
from dicecup_bots.backgammon.cube.search import OUTCOMES, cubeful_lookahead, decide
from dicecup_bots.backgammon.filtered import lookahead, roll_values, value_of
from dicecup_bots.backgammon.network.lookahead import Lookahead
from dicecup_bots.backgammon.network.weights import FIRST_STAGE, SHIPPED
from dicecup_bots.search.judge import Judge, Scale
from dicecup_protocol import Game
from dicecup_protocol.games.decisions import other_side
from dicecup_protocol.games.kernel.adapter import outcome_of
from dicecup_protocol.games.situation import Decision, Situation

# By depth: how many of the best plays of the depth before are valued, and how close to the best they must be.
RIVALS = {2: (8, 0.12), 3: (4, 0.05)}


class NetworkJudge(Judge):
    def __init__(self, game: Game, depth: int = 1, weights: Path | None = None) -> None:
        super().__init__(game, depth)
        self._weights = weights
        self.identity = f"network {hashlib.sha256((weights or SHIPPED).read_bytes()).hexdigest()[:12]} at depth {depth}"

    def predecessors(self) -> list[Judge]:
        return [NetworkJudge(self.game, 1, FIRST_STAGE)]

    def values(self, situation: Situation) -> list[float]:
        return self._search(situation).static_values(situation.position, outcome_of(self.game, situation.dice))

    def values_to_judge(self, situation: Situation, chosen: int) -> list[float]:
        """A play that is not searched keeps its gap to the play that led at the depth before."""
        values = self.values(situation)
        if self.depth == 1 or situation.is_about_cube:
            return values
        search, plays = self._search(situation), self.game.legal(situation.position, situation.dice)
        for depth in range(2, self.depth + 1):
            most, margin = RIVALS[depth]
            leaders = sorted(range(len(plays)), key=values.__getitem__, reverse=True)[:most]
            searched = {chosen, *(play for play in leaders if values[leaders[0]] - values[play] <= margin)}
            deeper = {play: value_of(roll_values(search, plays[play].position, depth)) for play in searched}
            shift = deeper[leaders[0]] - values[leaders[0]]
            values = [deeper.get(play, value + shift) for play, value in enumerate(values)]
        return values

    def roll_values(self, situation: Situation) -> list[float]:
        """Through the prefilter, which is three times quicker. A best play that it misses adds noise, but no bias."""
        return [-value for value in self._search(situation).roll_values(situation.position, self.depth + 1, OUTCOMES)]

    def _search(self, situation: Situation) -> Lookahead:
        search = lookahead(self.game.rules, self._weights)
        search.begin(math.inf)
        return search


class CubefulJudge(NetworkJudge):
    def __init__(self, game: Game, depth: int = 1) -> None:
        super().__init__(game, depth)
        self.identity += ", cubeful"

    def predecessors(self) -> list[Judge]:
        return []

    def scale(self, situation: Situation) -> Scale:
        return stakes_in(self.game.rules, situation).scale

    def values(self, situation: Situation) -> list[float]:
        if situation.decision is Decision.DOUBLE:
            equities = self._equities(situation, Decision.DOUBLE)
            return [equities.no_double, equities.doubled]
        if situation.decision is Decision.TAKE:
            return [-self._equities(other_side(self.game, situation), Decision.TAKE).double_take, -DOUBLE_PASS]
        return super().values(situation)

    def roll_values(self, situation: Situation) -> list[float]:
        rolls = self._search(situation).roll_equities(situation.position, 0, self.depth + 1, OUTCOMES)
        return [kept for kept, _ in rolls]

    def _equities(self, offer: Situation, decision: Decision) -> Equities:
        """A cube error is the small difference of two values, so a close decision is searched deeper than a play."""
        return decide(self._search(offer), offer.position, decision, range(2, self.depth + 3)).equities

    def _search(self, situation: Situation) -> CubefulLookahead:
        search = cubeful_lookahead(self.game.rules, situation, None)
        search.begin(math.inf)
        return search
