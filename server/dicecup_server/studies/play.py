"""A tournament that one command holds by itself: an arena on a free port, and bots that it runs."""

from collections.abc import Sequence
from dataclasses import replace

from dicecup_bots.catalog import parse_bot
from dicecup_client.bot import Bot
from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError
from dicecup_server.hosting.launcher import launched
from dicecup_server.records import limits
from dicecup_server.records.reports import Report
from dicecup_server.records.settings import NewTournament
from dicecup_server.studies.following import Inspector, Observer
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
    from dicecup_server.studies.private_arena import resume

    return await resume(location, tournament, cluster, observer, allow_changed)


async def play(
    location: str,
    new: NewTournament,
    descriptions: Sequence[str],
    cluster: str | None,
    observer: Observer,
    inspector: Inspector | None = None,
) -> Report:
    new, bots = _with_bots(new, descriptions)
    async with launched({} if cluster else bots, new.settings) as processes:
        from dicecup_server.studies.private_arena import play_new  # slow to import, so the bots load meanwhile

        return await play_new(location, new, bots, cluster or processes, observer, inspector)


def _with_bots(new: NewTournament, descriptions: Sequence[str]) -> tuple[NewTournament, dict[str, Bot]]:
    """The checked tournament, and its bots by name. A bot entered twice without a `name` gets a number."""
    bots, names = [parse_bot(description) for description in descriptions], list[str]()
    for bot in bots:
        name = bot.name
        if not bot.is_named:
            name = stem = name[: limits.NAME_LENGTH - 5].rstrip()
            for copy in range(2, len(bots) + 1):
                name = f"{stem}#{copy}" if name in names else name
        names.append(name)
    new = checked_tournament(replace(new, bots=names))
    for bot in bots:
        bot.check_game(load_game(new.settings.game, new.settings.rules))
    return new, {name: replace(bot, name=name).built() for name, bot in zip(new.bots, bots, strict=True)}
