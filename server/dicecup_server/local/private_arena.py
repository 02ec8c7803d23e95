"""The arena that one command holds by itself, on a free port, for the bots that it runs."""

import asyncio
import contextlib
import logging
import shlex
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dicecup_bots.catalog import parse_bot
from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.registry import GAMES
from dicecup_runner.description.bot import Bot
from dicecup_runner.preparing import built
from dicecup_runner.wire.client_process import BotProcess
from dicecup_server.arena import Arena, open_arena
from dicecup_server.local.launcher import launched
from dicecup_server.local.own_bots import Watcher, connected, warm_up_analysis, within_the_cores
from dicecup_server.records.bots import OwnBot
from dicecup_server.records.errors import Conflict, Unavailable
from dicecup_server.records.reports import Report, Status, Tournament
from dicecup_server.records.settings import NewTournament, Settings
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.results.choice import DEFAULT_DB
from dicecup_server.results.following import Inspector, Observer, until_settled
from dicecup_server.results.live import LiveReader
from dicecup_server.results.reader import Reader
from dicecup_server.store import schema
from dicecup_server.store import tournaments as store
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.store.registry import new_token
from dicecup_server.store.tournaments import StoredTournament
from dicecup_server.tournaments.resources import Resources
from dicecup_server.verify.replay import replay

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 2.0
PAIRS_REPLAYED = 20

Processes = Mapping[str, BotProcess]


async def play_new(
    location: str,
    new: NewTournament,
    bots: Mapping[str, Bot],
    where: Processes | str,
    observer: Observer,
    inspector: Inspector | None,
) -> Report:
    async with _arena_with_bots(location, bots, new.settings, where) as (arena, watchers):
        own_bots = {name: OwnBot(bot.description, bot.fingerprint, str(Path.cwd())) for name, bot in bots.items()}
        number = await arena.director.create(new, own_bots)
        async with DatabaseLock(arena.database, number).holding():
            await arena.director.resume(number, own_bots=True)
            cluster = where if isinstance(where, str) else None
            return await play_to_the_end(arena, number, observer, watchers, cluster, inspector)


async def resume(
    location: str,
    tournament: int,
    cluster: str | None,
    observer: Observer,
    allow_changed: bool,
    at_hand: Sequence[Bot] = (),
) -> Report:
    """Those of its bots that are `at_hand` are not built again."""
    async with Database(location) as database:
        await schema.open_existing(database)
        stored = await store.load(database, tournament)
        async with DatabaseLock(database, tournament).holding():
            return await _resume(location, stored, cluster, observer, allow_changed, at_hand)


async def _resume(
    location: str,
    stored: StoredTournament,
    cluster: str | None,
    observer: Observer,
    allow_changed: bool,
    at_hand: Sequence[Bot],
) -> Report:
    tournament = stored.spec.tournament
    if stored.status.ended:
        async with private_arena(location) as arena:
            arena.analyst.wake(tournament)
            return await play_to_the_end(arena, tournament, observer)
    if not stored.own_bots:
        raise Conflict(f"Tournament {tournament} is among registered bots; `dicecup serve` carries it on.")
    if stored.spec.game.name not in GAMES and not allow_changed:
        await _check_rules(location, stored.spec)
    bots = {name: await _bot_again(name, own, allow_changed, cluster, at_hand) for name, own in stored.own_bots.items()}
    async with (
        launched({} if cluster else bots, stored.spec.settings) as processes,
        _arena_with_bots(location, bots, stored.spec.settings, cluster or processes) as (arena, watchers),
    ):
        await store.set_fingerprints(arena.database, stored, {name: bot.fingerprint for name, bot in bots.items()})
        await arena.director.resume(tournament, own_bots=True)
        arena.analyst.wake(tournament)
        return await play_to_the_end(arena, tournament, observer, watchers, cluster)


async def analyse(location: str, tournament: int, judge_depth: float | None, observer: Observer) -> Report:
    Database(location).require_file()
    async with private_arena(location) as arena:
        if not (await Reader(arena.database).tournament(tournament)).status.ended:
            raise Conflict(f"Tournament {tournament} has not ended; its analysis goes on when it does.")
        await arena.control.analyse(tournament, judge_depth)
        return await play_to_the_end(arena, tournament, observer)


async def _check_rules(location: str, spec: TournamentSpec) -> None:
    """By the stored matches and not by the source, since a plug-in's picture or estimate may change freely."""
    async with Database(location) as database:
        matches = await Reader(database).matches(spec.tournament, 0, PAIRS_REPLAYED)
    for match in matches:
        fixture = Fixture(match.pair, match.round, *sorted(map(spec.bots.index, match.bots)))
        if problem := replay(spec, fixture, match):
            raise Conflict(
                f"The rules of {spec.game.name} have changed since this tournament began. In match {match.match}, "
                f"{problem}. Put the game's code back, or give --allow-changed to go on."
            )


async def _bot_again(name: str, own: OwnBot, allow_changed: bool, cluster: str | None, at_hand: Sequence[Bot]) -> Bot:
    directory = Path(own.directory) if own.directory else None
    bot = next((bot for bot in at_hand if own.fingerprint in (bot.fingerprint, bot.former_fingerprint or "")), None)
    bot = replace(bot or await built(parse_bot(own.description, directory), must_load_here=not cluster), name=name)
    if own.fingerprint and own.fingerprint == bot.former_fingerprint:  # release 0.2.0 began it, and it has one program
        return replace(bot, fingerprint=own.fingerprint)
    if own.fingerprint not in (None, bot.fingerprint) and not allow_changed:
        raise Conflict(
            f"{name} ({bot.head}) has changed since this tournament began, so its results would mix two programs. "
            "Put its code and data back, or give --allow-changed to go on."
        )
    return bot


def private_arena(location: str, resources: Resources | None = None) -> contextlib.AbstractAsyncContextManager[Arena]:
    return open_arena(location, "127.0.0.1", 0, admin_token=new_token(), private=True, resources=resources)


@contextlib.asynccontextmanager
async def _arena_with_bots(
    location: str, bots: Mapping[str, Bot], settings: Settings, where: Processes | str
) -> AsyncIterator[tuple[Arena, list[Watcher]]]:
    """`where` is the bots' processes, or the address of a cluster."""
    async with contextlib.AsyncExitStack() as stack:
        if isinstance(where, str):
            from dicecup_server.hosting.cluster.opening import open_cluster

            resources, watch = await stack.enter_async_context(open_cluster(where, bots))
            arena = await stack.enter_async_context(private_arena(location, resources))
            for name in bots:
                await arena.registry.temporary_token(name)  # so that it can be entered
            yield arena, [watch]
        else:
            resources = within_the_cores(bots, has_budget=settings.concurrency is None)
            stack.callback(resources.analysis_workers.kill)
            stack.callback(asyncio.create_task(warm_up_analysis(resources, settings)).cancel)
            arena = await stack.enter_async_context(private_arena(location, resources))
            yield arena, await stack.enter_async_context(connected(where, arena))


async def play_to_the_end(
    arena: Arena,
    number: int,
    observer: Observer,
    watchers: Sequence[Watcher] = (),
    cluster: str | None = None,
    inspector: Inspector | None = None,
    how_to_go_on: str | None = None,
) -> Report:
    reader, page = (
        LiveReader(arena.database, arena.control),
        f"{arena.url}/tournaments/{number}" if watchers or how_to_go_on else None,
    )

    async def look() -> Tournament:
        tournament = await reader.tournament(number)
        if tournament.status is Status.PAUSED or tournament.analysis_failed:
            raise DicecupError(tournament.note or "The tournament has been paused.")
        if inspector:
            await inspector(reader, tournament, arena.control.cancel)
        return tournament

    try:
        async with asyncio.TaskGroup() as tasks:
            watching = [tasks.create_task(watch()) for watch in watchers]
            await until_settled(await look(), look, observer, page)
            for task in watching:
                task.cancel()
    except BaseException:
        await arena.director.stop()  # before the bots go, or they would forfeit what they are playing
        with contextlib.suppress(Conflict):  # it has ended, so there is nothing to go on with
            with contextlib.suppress(Unavailable, TimeoutError):
                await asyncio.wait_for(arena.director.pause(number), PAUSE_SECONDS)
            logger.warning(
                "Stopped; the finished pairs are kept. To go on: %s",
                how_to_go_on or observer.how_to_go_on or _resume_command(arena, number, cluster),
            )
        raise
    return await reader.report(number)


def _resume_command(arena: Arena, tournament: int, cluster: str | None) -> str:
    command = ["dicecup", "play", "--resume", str(tournament)]
    if arena.database.label != DEFAULT_DB:
        command += ["--db", arena.database.label]
    return shlex.join([*command, "--cluster", cluster] if cluster else command)
