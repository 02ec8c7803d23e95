"""A tournament that one command holds by itself: an arena on a free port, and bots that it runs."""

from collections.abc import Sequence
from dataclasses import replace

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError
from dicecup_runner.description.bot import Bot
from dicecup_runner.preparing import all_built
from dicecup_server.local.launcher import launched
from dicecup_server.local.naming import names_of
from dicecup_server.records.reports import Report
from dicecup_server.records.settings import NewTournament, with_odds
from dicecup_server.results.following import Inspector, Observer
from dicecup_server.tournaments.checks import checked_tournament


async def play_or_resume(
    location: str,
    new: NewTournament,
    descriptions: Sequence[str],
    tournament: int | None,
    cluster: str | None,
    observer: Observer,
    allow_changed: bool = False,
) -> Report:
    if tournament is None:
        if allow_changed:
            raise DicecupError("--allow-changed goes with --resume.")
        return await play(location, new, descriptions, cluster, observer)
    if descriptions or new != NewTournament(bots=[]):
        raise DicecupError("--resume takes no bots and no tournament options; it uses those that were stored.")
    from dicecup_server.local.private_arena import resume

    return await resume(location, tournament, cluster, observer, allow_changed)


async def play(
    location: str,
    new: NewTournament,
    entrants: Sequence[str | Bot],
    cluster: str | None,
    observer: Observer,
    inspector: Inspector | None = None,
) -> Report:
    """An entrant is a description, or a bot that has been built."""
    new, bots = await _with_bots(new, entrants, cluster)
    async with launched({} if cluster else bots, new.settings) as processes:
        from dicecup_server.local.private_arena import play_new  # slow to import, so the bots load meanwhile

        return await play_new(location, new, bots, cluster or processes, observer, inspector)


async def _with_bots(
    new: NewTournament, entrants: Sequence[str | Bot], cluster: str | None
) -> tuple[NewTournament, dict[str, Bot]]:
    """The checked tournament, and its bots by name."""
    bots = [parse_bot(each) if isinstance(each, str) else each for each in entrants]
    settings = with_odds(new.settings, [bot.clock for bot in bots])
    new = checked_tournament(replace(new, bots=names_of(bots), settings=settings))
    for bot in bots:
        bot.check_game(load_game(new.settings.game, new.settings.rules))
    named = [replace(bot, name=name) for name, bot in zip(new.bots, bots, strict=True)]
    return new, {bot.name: bot for bot in await all_built(named, must_load_here=not cluster)}
