"""The match equity table: the chance to win a match, at the start of a game. It is computed from the last game back.

*Away* is the number of points that a player still needs.
"""

from functools import cache, partial
from statistics import NormalDist

from dicecup_bots.backgammon.cube.efficiency import EFFICIENCIES
from dicecup_bots.backgammon.cube.model import CubeModel
from dicecup_bots.backgammon.cube.stakes import Stakes, stakes_of
from dicecup_protocol.games.cube_rules import CUBE_RULES, LONGEST_MATCH, CubeRules
from dicecup_protocol.games.situation import Cube, Score, Situation

# Our network's view of the opening. A test holds these three to it.
GAMMONS, BACKGAMMONS = 0.274, 0.0165  # as shares of all games; a backgammon is a gammon too
EARLY_SPREAD = 0.037  # the standard deviation of a player's chance, when it may first double

_OPENING = 0.5, GAMMONS / 2, BACKGAMMONS / 2, GAMMONS / 2, BACKGAMMONS / 2


def stakes_in(rules: str, situation: Situation) -> Stakes:
    assert situation.cube
    return stakes_at(CUBE_RULES[rules], situation.cube, situation.score)


@cache
def stakes_at(rules: CubeRules, cube: Cube, score: Score | None) -> Stakes:
    """Points are the game's for money. In a match they are the match's: 1 for a win, and -1 for a loss."""
    return stakes_of(rules, cube, score, partial(points_after, score))


def points_after(score: Score | None, won: int) -> float:
    if score is None:
        return won
    away, their_away = score.length - score.mine, score.length - score.theirs
    return 2 * winning_chance(away - max(won, 0), their_away + min(won, 0), min(away, their_away) == 1) - 1


@cache
def winning_chance(away: int, their_away: int, after_crawford: bool = False) -> float:
    if min(away, their_away) <= 0:
        return float(away <= 0)
    if away == their_away:
        return 0.5
    if away < their_away:
        return 1 - winning_chance(their_away, away, after_crawford)
    if their_away == 1 and after_crawford:
        return _trailers_chance(away)
    stakes = stakes_at(CubeRules(away), Cube(), Score(0, away - their_away, away, crawford=their_away == 1))
    (model := CubeModel()).set_stakes(stakes)
    return (1 + stakes.scale.points(model.equities(_OPENING, EFFICIENCIES["contact"])[0])) / 2


def _trailers_chance(away: int) -> float:
    """After the Crawford game the trailer doubles at once, and the leader drops if it has made a poor start."""
    single, gammon, backgammon = (winning_chance(away - points, 1, True) for points in (2, 4, 6))
    if_won = single + GAMMONS * (gammon - single) + BACKGAMMONS * (backgammon - gammon)
    taken, dropped = NormalDist(if_won / 2, if_won * EARLY_SPREAD), winning_chance(away - 1, 1, True)
    # The mean of the lesser of the two.
    return dropped - (dropped - taken.mean) * taken.cdf(dropped) - taken.variance * taken.pdf(dropped)


def work_out_table() -> None:
    winning_chance(LONGEST_MATCH, LONGEST_MATCH - 1)
