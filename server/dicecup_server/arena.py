"""Starts an arena, watches its tasks, and stops it without losing a finished pair."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Coroutine
from typing import Any

from dicecup_server.analysis.analyst import Analyst
from dicecup_server.analysis.backlog import Backlog
from dicecup_server.connections.clock import Clock
from dicecup_server.connections.handshake import Handshake
from dicecup_server.connections.listener import allow_many_sockets, listen, url_of
from dicecup_server.connections.lobby import Lobby
from dicecup_server.http.app import create_app
from dicecup_server.http.one_port import serving
from dicecup_server.http.services import Services
from dicecup_server.records.settings import ABSENT_AFTER_SECONDS
from dicecup_server.store import analyses, schema
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.store.registry import Registry
from dicecup_server.store.tournaments import left_running
from dicecup_server.store.writer import Writer
from dicecup_server.tournaments.control import Control
from dicecup_server.tournaments.director import Director
from dicecup_server.tournaments.metrics import Metrics
from dicecup_server.tournaments.resources import Resources
from dicecup_server.tournaments.running import Venue

logger = logging.getLogger(__name__)

FLUSH_SECONDS = 2.0


class Arena:
    """The parts of a running arena, wired together."""

    def __init__(self, url: str, database: Database, resources: Resources, absent_after: float) -> None:
        self.url, self.database = url, database
        metrics, backlog = Metrics(), Backlog()
        self.registry = Registry(database)
        self.lobby = Lobby(Clock(metrics.loop_lag.observe), resources.changed.set)
        self.handshake = Handshake(self.lobby, self.registry.owner_of)
        self.writer = Writer(database, resources.changed.set, backlog.add_if_analysed)
        venue = Venue(database, self.writer, self.lobby, metrics, resources, absent_after)
        self.director = Director(venue)
        self.analyst = Analyst(database, backlog, resources.analysis_workers, resources.budget, self.director.conclude)
        self.control = Control(venue, self.director, self.analyst, self.registry, self.handshake)
        metrics.watch("connections", "Connections that have said hello.", self.lobby.__len__)
        metrics.watch("writer_queue_pairs", "Finished pairs that are not yet stored.", lambda: self.writer.backlog)


@contextlib.asynccontextmanager
async def open_arena(
    location: str,
    host: str,
    port: int,
    admin_token: str,
    absent_after: float = ABSENT_AFTER_SECONDS,
    private: bool = False,
    resources: Resources | None = None,
) -> AsyncIterator[Arena]:
    """A `private` arena admits only the bots that its caller runs, and leaves the database's other tournaments alone.

    If one of the arena's tasks fails, the block is cancelled and that task's exception is raised.
    """
    allow_many_sockets()
    try:
        async with contextlib.AsyncExitStack() as stack:
            database = await stack.enter_async_context(Database(location))
            tasks = await stack.enter_async_context(asyncio.TaskGroup())

            def keep_running(work: Coroutine[Any, Any, object]) -> None:
                stack.callback(tasks.create_task(work).cancel)

            lock = DatabaseLock(database)
            keep_running(lock.keep())
            await lock.held()
            listener = stack.enter_context(listen(host, port))
            await schema.upgrade(database)
            arena = Arena(url_of(listener), database, resources or Resources.of_this_machine(), absent_after)
            keep_running(arena.writer.run())
            keep_running(arena.director.run())
            keep_running(arena.analyst.run())
            unfinished = await left_running(database)
            if not private:
                await arena.registry.load()
                for tournament in unfinished:
                    logger.info("Carrying on with tournament %d.", tournament)
                    await arena.director.resume(tournament)
                for tournament in await analyses.unfinished(database):
                    arena.analyst.wake(tournament)
            app = create_app(Services(database, arena.control), admin_token)
            await stack.enter_async_context(serving(listener, app, arena.handshake))
            if database.url_file:
                stack.callback(database.url_file.unlink, missing_ok=True)
                with contextlib.suppress(OSError):  # a full disk must not keep the arena from starting
                    database.url_file.write_text(arena.url)
            stack.push_async_callback(_stop_play, arena)  # before the sockets close, so that no bot is blamed
            yield arena
    except BaseExceptionGroup as group:
        first: BaseException = group
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
        raise first from first.__cause__


async def _stop_play(arena: Arena) -> None:
    await arena.director.stop()
    try:
        await asyncio.wait_for(arena.writer.flush(), FLUSH_SECONDS)
    except TimeoutError:
        logger.warning("%d finished pairs could not be stored; they will be played again.", arena.writer.backlog)
