"""A tournament that one command holds by itself: an arena on a free port, and its own bots."""

import asyncio
import contextlib
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dicecup_bots.bot import Bot
from dicecup_bots.catalog import describe, parse_bot
from dicecup_protocol import load_game
from dicecup_protocol.errors import DicecupError
from dicecup_server import limits
from dicecup_server.cli.following import until_settled
from dicecup_server.cli.options import DEFAULT_DB
from dicecup_server.cli.output import say
from dicecup_server.cli.own_bots import Watcher, connected
from dicecup_server.lifecycle import Arena, open_arena
from dicecup_server.records import Conflict, NewTournament, Report, Status, Tournament, Unavailable
from dicecup_server.store import tournaments as store
from dicecup_server.store.registry import new_token
from dicecup_server.tournaments.checks import checked_tournament

PAUSE_SECONDS = 2.0


def private_arena(location: str) -> contextlib.AbstractAsyncContextManager[Arena]:
    return open_arena(location, "127.0.0.1", 0, admin_token=new_token(), private=True)


def with_bots(new: NewTournament, descriptions: Sequence[str]) -> tuple[NewTournament, dict[str, Bot]]:
    """The checked tournament, and its bots by name. A bot entered twice without a `name` gets a number."""
    bots, names = [parse_bot(description) for description in descriptions], list[str]()
    for description, bot in zip(descriptions, bots, strict=True):
        name = bot.name
        if "name=" not in description.replace(" ", ""):
            name = stem = name[: limits.NAME_LENGTH - 5].rstrip()
            for copy in range(2, len(bots) + 1):
                name = f"{stem}#{copy}" if name in names else name
        names.append(name)
    new = checked_tournament(replace(new, bots=names))
    for bot in bots:
        bot.check_game(load_game(new.settings.game, new.settings.rules))
    return new, {name: replace(bot, name=name) for name, bot in zip(new.bots, bots, strict=True)}


async def play_alone(location: str, new: NewTournament, descriptions: Sequence[str], cluster: str | None) -> Report:
    entry = with_bots(new, descriptions)
    async with private_arena(location) as arena:
        return await play(arena, *entry, cluster)


async def play(arena: Arena, new: NewTournament, bots: Mapping[str, Bot], cluster: str | None = None) -> Report:
    async with connected(arena, bots, new.settings, cluster) as watchers:
        descriptions = {name: describe(bot) for name, bot in bots.items()}
        return await _see_through(arena, await arena.services.director.create(new, descriptions), watchers, cluster)


async def resume(arena: Arena, tournament: int, cluster: str | None) -> Report:
    stored = await store.load(arena.services.database, tournament)

    def analyse_the_rest() -> None:
        if stored.terms.settings.is_analysed:
            arena.services.analyst.wake(tournament)

    if stored.status.ended:
        analyse_the_rest()
        return await _see_through(arena, tournament, [])
    if not stored.descriptions:
        raise Conflict(f"Tournament {tournament} is among registered bots; `dicecup serve` carries it on.")
    bots = {name: replace(parse_bot(description), name=name) for name, description in stored.descriptions.items()}
    async with connected(arena, bots, stored.terms.settings, cluster) as watchers:
        analyse_the_rest()  # only now is it settled where the analysis runs
        with contextlib.suppress(Conflict):  # its test may have ended it meanwhile
            await arena.services.director.resume(tournament, own_bots=True)
        return await _see_through(arena, tournament, watchers, cluster)


async def analyse(location: str, tournament: int) -> Report:
    async with private_arena(location) as arena:
        if not (await arena.services.reader.tournament(tournament)).status.ended:
            raise Conflict(f"Tournament {tournament} has not ended; its analysis goes on when it does.")
        await arena.services.analyst.start_again(tournament)
        return await _see_through(arena, tournament, [])


async def _see_through(arena: Arena, number: int, watchers: Sequence[Watcher], cluster: str | None = None) -> Report:
    services = arena.services

    async def look() -> Tournament:
        tournament = services.annotated(await services.reader.tournament(number))
        if tournament.status is Status.PAUSED or tournament.analysis_failed:
            raise DicecupError(tournament.note or "The tournament has been paused.")
        return tournament

    if watchers and sys.stderr.isatty():
        say(f"Watch it at {arena.url}/tournaments/{number}")
    try:
        async with asyncio.TaskGroup() as tasks:
            watching = [tasks.create_task(watch()) for watch in watchers]
            await until_settled(await look(), look)
            for task in watching:
                task.cancel()
    except BaseException:
        await services.director.stop()  # before the bots go, or they would forfeit what they are playing
        with contextlib.suppress(Conflict, Unavailable, TimeoutError):
            await asyncio.wait_for(services.director.pause(number), PAUSE_SECONDS)
        options = ["--db", services.database.label] * (services.database.label != DEFAULT_DB)
        options += ["--cluster", cluster] if cluster else []
        command = shlex.join(["dicecup", "play", "--resume", str(number), *options])
        say(f"Stopped; the finished pairs are kept. To go on: {command}")
        raise
    return await services.reader.report(number)
