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
from dicecup_protocol.games.backgammon.game import Backgammon


def rough_equities(position: str, stakes: Stakes) -> Equities:
    """The linear evaluator gives only a chance to win. Gammons are taken to be as common as at the opening."""
    chance = (1 - _evaluator().evaluate(position)) / 2
    board = load_game("backgammon").board(position)
    has_contact = sum(max(point for point, count in enumerate(side, 1) if count) for side in board.values()) > 25
    shares = (GAMMONS, BACKGAMMONS) if has_contact else (0, 0)
    wins = [chance * share * (sum(board["theirs"]) == 15) for share in shares]
    losses = [(1 - chance) * share * (sum(board["mine"]) == 15) for share in shares]
    (model := CubeModel()).set_stakes(stakes)
    return Equities(*model.equities([chance, *wins, *losses], EFFICIENCIES["contact" if has_contact else "race"]))


@kept_per_thread
def _evaluator() -> LinearEvaluator:
    return LinearEvaluator(Backgammon("one-point").new_kernel(), WEIGHTS)
