"""How the built-in bots answer a `double` or a `take` turn."""

import math
from pathlib import Path

from dicecup_bots.backgammon.cube.equities import Equities
from dicecup_bots.backgammon.cube.match_equity import stakes_in
from dicecup_bots.backgammon.cube.rough import rough_equities
from dicecup_protocol import Turn, load_game
from dicecup_protocol.games.decisions import on_roll
from dicecup_protocol.games.situation import Decision, Situation
from dicecup_runner.description.bot import SearchResult

# For every search but the champion, so that a tournament among them compares their checker play alone.
COMMON_DEPTHS = range(1, 4)


def cube_by_network(
    turn: Turn, deadline: float, weights: Path | None, depths: range = COMMON_DEPTHS, nodes: int | None = None
) -> SearchResult:
    from dicecup_bots.backgammon.cube.search import cubeful_lookahead, decide

    offer = _offer(turn)
    search = cubeful_lookahead(turn.rules, offer, weights)
    found = decide(search, offer.position, turn.decision, depths, deadline, nodes or math.inf)
    return _answer(turn, offer, found.equities, found.nodes, found.depth)


def cube_without_network(turn: Turn) -> SearchResult:
    offer = _offer(turn)
    return _answer(turn, offer, rough_equities(offer.position, stakes_in(turn.rules, offer)), 1, 1)


def _offer(turn: Turn) -> Situation:
    return on_roll(load_game(turn.game, turn.rules), turn.situation)


def _answer(turn: Turn, offer: Situation, equities: Equities, nodes: int, depth: int) -> SearchResult:
    scale = stakes_in(turn.rules, offer).scale
    if turn.decision is Decision.TAKE:
        return SearchResult(equities.reply, -scale.points(equities.doubled), nodes, depth, equities=equities)
    return SearchResult(equities.move, scale.points(equities.value), nodes, depth, equities=equities)
