"""The one bot of a worker. It stays there, so that a turn need not bring it along."""

from dicecup_client.bot import Bot, SearchResult, SerialBot
from dicecup_protocol import Turn

_bots: list[SerialBot] = []


def load(bot: Bot, shared_file: int | None) -> None:
    bot.start_worker(shared_file)
    if isinstance(bot, SerialBot):
        _bots.append(bot)


def think(turn: Turn, deadline: float) -> SearchResult:
    return _bots[0].think_and_measure(turn, deadline)
