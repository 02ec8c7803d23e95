"""Connects one bot to somebody's arena, as `dicecup bot run` does."""

from collections.abc import Sequence

from dicecup_bots.catalog import parse_bot
from dicecup_client.client import Client, warm_players
from dicecup_protocol import load_game
from dicecup_protocol.addresses import ArenaAddress
from dicecup_protocol.errors import DicecupError
from dicecup_server.records import limits


async def run_bot(description: str, url: str, token: str, capacity: int | None, games: Sequence[str]) -> None:
    """Plays until it is cancelled."""
    bot, address, names = parse_bot(description), ArenaAddress(url), [load_game(game).name for game in games]
    if not token.strip() or not token.strip().isprintable():
        raise DicecupError(
            "The bot needs the token that `dicecup bot register` gave: set DICECUP_TOKEN, or give --token."
        )
    async with warm_players(bot, min(capacity or bot.capacity or 1, limits.CONNECTIONS_OF_ONE_BOT)) as players:
        await Client(players, address, token.strip(), names).run()
