"""The four reference bots play backgammon and two kinds of Nim. Then two bots play a short match with the cube."""

import logging
from collections.abc import AsyncIterator

from dicecup_server.local.play import play
from dicecup_server.records.reports import Report
from dicecup_server.records.settings import NewTournament, Settings
from dicecup_server.results.following import Observer
from dicecup_server.store.database import Database

logger = logging.getLogger(__name__)

# For each tournament: its settings, the keys of the three expectimax bots, and those of MCTS.
DEMO = [
    (Settings(game="nim", rules="split", pairs=2), "depth=5,eval=linear", "simulations=2000"),
    (Settings(game="backgammon", pairs=1), "depth=2", "simulations=200"),
    (Settings(game="nim", rules="dice", pairs=1), "depth=3,eval=linear", "simulations=2000"),
]
SHORT_MATCH, MATCH_BOTS = Settings(rules="match-3", pairs=1), ["champion:depth=2,workers=1,name=champion", "star2"]


async def demo(location: str, seed: str | None, observer: Observer) -> AsyncIterator[Report]:
    for settings, search_keys, mcts_keys in DEMO:
        keys = dict.fromkeys(["expectimax", "parallel-expectimax", "star2"], search_keys) | {"mcts": mcts_keys}
        descriptions = [f"{name}:{keys[name]},name={name}" for name in keys]
        logger.warning("The searches play with %s, and MCTS with %s.", search_keys, mcts_keys)
        yield await play(location, NewTournament(bots=[], settings=settings, seed=seed), descriptions, None, observer)
    logger.warning("Last, a match to 3 points, with the doubling cube.")
    yield await play(location, NewTournament(bots=[], settings=SHORT_MATCH, seed=seed), MATCH_BOTS, None, observer)
    logger.warning("Every match and move time is in %s.", Database(location).label)
