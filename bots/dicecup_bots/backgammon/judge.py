"""The shipped network as the judge of backgammon."""

import hashlib
import math
import operator

from dicecup_bots.backgammon.cube.equities import DOUBLE_PASS
from dicecup_bots.backgammon.cube.lookahead import CubefulLookahead
from dicecup_bots.backgammon.cube.match_equity import points_after, stakes_in
from dicecup_bots.backgammon.cube.search import CHANCES, cubeful_lookahead, decide
from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.backgammon.filtered import lookahead, roll_values, value_of
from dicecup_bots.backgammon.network.lookahead import Lookahead
from dicecup_bots.backgammon.network.weights import FIRST_STAGE, SHIPPED
from dicecup_bots.search.judge import Judge, Scale
from dicecup_bots.search.per_thread import kept_per_thread
from dicecup_protocol import Game
from dicecup_protocol.games.backgammon.compiled import CompiledBackgammon
from dicecup_protocol.games.decisions import on_roll
from dicecup_protocol.games.kernel.adapter import outcome_of
from dicecup_protocol.games.situation import Decision, Situation

# By depth: how many of the best plays of the depth before are valued, and how close to the best they must be.
RIVALS = {2: (8, 0.12), 3: (4, 0.05)}
# A position is volatile if its rolls' values move by more than this against each other from one depth to the next.
VOLATILE_FROM = 0.027
SHALLOW_SHARE = 0.2  # the errors of two depths partly cancel


class NetworkJudge(Judge):
    weights = SHIPPED

    def __init__(self, game: Game, depth: float = 1) -> None:
        super().__init__(game, depth)
        self.identity = f"network {hashlib.sha256(self.weights.read_bytes()).hexdigest()[:12]} at depth {depth:g}"

    def predecessors(self) -> list[Judge]:
        return [FirstJudge(self.game)]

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
        """Through the prefilter, which is three times quicker. A best play that it misses adds noise, but no bias.

        That noise is much of what a selective judge could leave, so it looks at every play of the first roll.
        """
        search = self._search(situation)
        search.begin(math.inf, wide=self.is_selective)
        deep = self._rolls_at(self.depth, search, situation.position)
        if not self.is_selective:
            return deep
        shallow = self._rolls_at(self.depth - 1, search, situation.position)
        if _spread([*map(operator.sub, deep, shallow)]) > VOLATILE_FROM:
            return self._rolls_at(self.depth + 1, search, situation.position)
        return [value + SHALLOW_SHARE * (rough - value) for value, rough in zip(deep, shallow, strict=True)]

    def _rolls_at(self, depth: int, search: Lookahead, position: str) -> list[float]:
        return [kept for kept, _ in roll_values(search, position, depth + 1, side=0)]

    def _search(self, situation: Situation) -> Lookahead:
        search = lookahead(self.game.rules, None)
        search.begin(math.inf)
        return search


def _spread(by_roll: list[float]) -> float:
    """Their standard deviation."""
    mean = math.fsum(map(operator.mul, CHANCES, by_roll))
    return math.sqrt(math.fsum(chance * (value - mean) ** 2 for chance, value in zip(CHANCES, by_roll, strict=True)))


class FirstJudge(NetworkJudge):
    """That of release 0.1.0, for the analyses that it stored."""

    weights = FIRST_STAGE

    def _search(self, situation: Situation) -> Lookahead:
        search = _first_lookahead(self.game.rules)
        search.begin(math.inf)
        return search


@kept_per_thread
def _first_lookahead(rules: str) -> Lookahead:
    return Lookahead(net_evaluator(CompiledBackgammon(rules).new_kernel(), FIRST_STAGE), prefilters_endings=True)


class CubefulJudge(NetworkJudge):
    def __init__(self, game: Game, depth: float = 1) -> None:
        super().__init__(game, depth)
        self.identity += ", cubeful"

    def predecessors(self) -> list[Judge]:
        return []

    def scale(self, situation: Situation) -> Scale:
        return stakes_in(self.game.rules, situation).scale

    def points_after(self, situation: Situation, won: int) -> float:
        return points_after(situation.score, won)

    def values(self, situation: Situation) -> list[float]:
        """A cube error is the small difference of two values, so a close decision is searched deeper than a play."""
        return self._values(situation, range(2, self.depth + 3))

    def quick_values(self, situation: Situation) -> list[float]:
        return self._values(situation, range(1, 3))

    def _values(self, situation: Situation, cube_depths: range) -> list[float]:
        if not situation.is_about_cube:
            return super().values(situation)
        is_take = situation.decision is Decision.TAKE
        offer = on_roll(self.game, situation)
        equities = decide(self._search(offer), offer.position, situation.decision, cube_depths).equities
        return [-equities.double_take, -DOUBLE_PASS] if is_take else [equities.no_double, equities.doubled]

    def _search(self, situation: Situation) -> CubefulLookahead:
        search = cubeful_lookahead(self.game.rules, situation, None)
        search.begin(math.inf)
        return search
