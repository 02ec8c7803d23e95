"""Cube decisions without the network, for the bots that do not load it."""

from dicecup_bots.backgammon.cube.efficiency import EFFICIENCIES
from dicecup_bots.backgammon.cube.equities import Equities
from dicecup_bots.backgammon.cube.match_equity import BACKGAMMONS, GAMMONS
from dicecup_bots.backgammon.cube.model import CubeModel
from dicecup_bots.backgammon.cube.stakes import Stakes
from dicecup_bots.backgammon.linear import LinearEvaluator
from dicecup_bots.backgammon.linear_weights import WEIGHTS
from dicecup_bots.search.per_thread import kept_per_thread
from dicecup_protocol import load_game
from dicecup_protocol.games.backgammon.compiled import CompiledBackgammon


def rough_equities(position: str, stakes: Stakes) -> Equities:
    """The linear evaluator gives only a chance to win. Gammons are taken to be as common as at the opening."""
    chance = (1 - _evaluator().evaluate(position)) / 2
    board = load_game("backgammon").board(position)
    has_contact = _rearmost(board["mine"]) + _rearmost(board["theirs"]) > 25
    wins = _gammon_chances(chance, board["theirs"], has_contact)
    losses = _gammon_chances(1 - chance, board["mine"], has_contact)
    (model := CubeModel()).set_stakes(stakes)
    return Equities(*model.equities([chance, *wins, *losses], EFFICIENCIES["contact" if has_contact else "race"]))


def _rearmost(checkers: list[int]) -> int:
    return max(point for point, count in enumerate(checkers, 1) if count)


def _gammon_chances(chance_to_win: float, loser: list[int], has_contact: bool) -> tuple[float, float]:
    """Of a gammon and of a backgammon. A loser who has borne a checker off is safe from both."""
    if has_contact and sum(loser) == 15:
        return chance_to_win * GAMMONS, chance_to_win * BACKGAMMONS
    return 0.0, 0.0


@kept_per_thread
def _evaluator() -> LinearEvaluator:
    return LinearEvaluator(CompiledBackgammon("one-point").new_kernel(), WEIGHTS)
