"""Tournaments among the bots that are registered on an arena."""

import logging
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from dicecup_protocol.errors import DicecupError, listed
from dicecup_server.records import limits
from dicecup_server.records.errors import NotFound
from dicecup_server.records.reports import Report, Tournament
from dicecup_server.records.scope import Scope
from dicecup_server.records.settings import NewTournament
from dicecup_server.records.wording import counted
from dicecup_server.results.following import Inspector, Observer, follow
from dicecup_server.results.remote import Remote
from dicecup_server.results.source import every_page

logger = logging.getLogger(__name__)


def warn_if_guessable(new: NewTournament) -> None:
    """For a tournament among other people's bots."""
    if new.seed and len(new.seed) < limits.GUESSABLE_SEED_LENGTH:
        logger.warning("Warning: a short seed can be guessed, and a bot that has it knows every roll.")


async def create(arena: Remote, new: NewTournament, everyone: bool = False) -> Tournament:
    """With `everyone`, every house bot and every bot that has a token is entered, after those that are named."""
    warn_if_guessable(new)
    registered = await every_page(arena.bots) if everyone else []
    others = [bot.name for bot in registered if bot.can_be_entered and bot.name not in new.bots]
    return await arena.create(replace(new, bots=new.bots + others))


async def seeded_from_ladder(
    arena: Remote, new: NewTournament, best: int, season: str | None, given: Collection[str]
) -> NewTournament:
    """They come before its other bots. The game, the rules and the move time are the ladder's, unless `given`."""
    scope = Scope(**{key: getattr(new.settings, key) for key in ("game", "rules") if key in given})
    try:
        ladder = await arena.ladder(scope, season=season)
    except NotFound:  # a final may have other rules than its ladder
        ladder = await arena.ladder(replace(scope, rules=None), season=season)
    rows = ladder.finalists({bot.name for bot in await every_page(arena.bots) if bot.can_be_entered})
    if len(rows) < best:
        raise DicecupError(f"The ladder has only {counted(len(rows), 'bot')} that can be entered, not {best}.")
    if unsure := [row.bot for row in rows[: best + 1] if row.provisional]:
        logger.warning("Warning: the seeding rests on provisional ratings, of %s.", listed(unsure, 5))
    taken = {key: getattr(ladder.settings, key) for key in ("game", "rules", "move_time") if key not in given}
    finalists = [row.bot for row in rows[:best]]
    bots = [*finalists, *(bot for bot in new.bots if bot not in finalists)]
    return replace(new, bots=bots, settings=replace(new.settings, **taken))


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
