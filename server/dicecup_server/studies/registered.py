"""Tournaments among the bots that are registered on an arena."""

import logging
from dataclasses import replace
from functools import partial

from dicecup_server.client.remote import Remote
from dicecup_server.client.source import every_page
from dicecup_server.records.reports import Report, Tournament
from dicecup_server.records.settings import NewTournament
from dicecup_server.studies.following import Inspector, Observer, follow

logger = logging.getLogger(__name__)


async def create(arena: Remote, new: NewTournament, everyone: bool = False) -> Tournament:
    """With `everyone`, every house bot and every bot that has a token is entered, after those that are named."""
    registered = await every_page(arena.bots) if everyone else []
    others = [bot.name for bot in registered if bot.can_be_entered and bot.name not in new.bots]
    return await arena.create(replace(new, bots=new.bots + others))


async def create_and_follow(
    arena: Remote, new: NewTournament, observer: Observer, everyone: bool = False, inspector: Inspector | None = None
) -> Report:
    created = await create(arena, new, everyone)
    logger.warning("Tournament %d has started; it goes on even if this command is stopped.", created.tournament)

    async def look() -> Tournament:
        tournament = await arena.tournament(created.tournament)
        if inspector:
            await inspector(arena, tournament, partial(arena.steer, action="cancel"))
        return tournament

    return await follow(arena, created, observer, look)
