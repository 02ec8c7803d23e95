"""Starts an arena, watches its tasks, and stops it without losing a finished pair."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Iterator

from dicecup_protocol.errors import first_error
from dicecup_runner.processes.clock import Clock
from dicecup_server.analysis.analyst import Analyst
from dicecup_server.analysis.backlog import Backlog
from dicecup_server.connections.handshake import Handshake
from dicecup_server.connections.listener import allow_many_sockets, listen, url_of
from dicecup_server.connections.lobby import Lobby
from dicecup_server.connections.port import Port
from dicecup_server.http.supervisor import HttpRunner, HttpSupervisor, in_own_process
from dicecup_server.records.settings import ABSENT_AFTER_SECONDS
from dicecup_server.store import analyses, schema
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.store.registry import Registry
from dicecup_server.store.tournaments import left_running
from dicecup_server.store.writer import Writer
from dicecup_server.tournaments.control import Control
from dicecup_server.tournaments.director import Director
from dicecup_server.tournaments.ladder import LadderKeeper
from dicecup_server.tournaments.metrics import Metrics
from dicecup_server.tournaments.resources import Resources
from dicecup_server.tournaments.running import Venue

logger = logging.getLogger(__name__)

FLUSH_SECONDS = 2.0


class Arena:
    """The parts of a running arena, wired together."""

    def __init__(self, url: str, database: Database, resources: Resources, absent_after: float, private: bool) -> None:
        self.url, self.database = url, database
        metrics, backlog = Metrics(), Backlog()
        self.registry = Registry(database)
        self.lobby = Lobby(
            Clock(metrics.loop_lag.observe), resources.changed.set, resources.hosting.is_loading, private
        )
        self.handshake = Handshake(self.lobby, self.registry.owner_of)
        self.writer = Writer(database, resources.changed.set, backlog.add_if_analysed)
        venue = Venue(database, self.writer, self.lobby, metrics, resources, absent_after)
        self.director = Director(venue)
        self.analyst = Analyst(
            database, backlog, resources.analysis_workers, resources.budget, self.director, resources.findings
        )
        self.hosting, self.ladder = resources.hosting, LadderKeeper(venue, self.director, self.analyst, self.registry)
        self.control = Control(venue, self.director, self.analyst, self.registry, self.handshake, self.ladder)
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
    http_runner: HttpRunner = in_own_process,
) -> AsyncIterator[Arena]:
    """A `private` arena admits only the bots that its caller runs, and leaves the database's other tournaments alone.

    If one of the arena's tasks fails, the block is cancelled and that task's exception is raised.
    """
    allow_many_sockets()
    with first_error():
        async with contextlib.AsyncExitStack() as stack:
            database = await stack.enter_async_context(Database(location))
            if not private:
                await stack.enter_async_context(DatabaseLock(database).holding())
            listener = stack.enter_context(listen(host, port))
            await schema.upgrade(database, holds_lock=not private)
            arena = Arena(url_of(listener), database, resources or Resources.of_this_machine(), absent_after, private)
            http = HttpSupervisor(location, admin_token, arena.control, http_runner, at_once=not private)
            tasks = await stack.enter_async_context(asyncio.TaskGroup())
            for part in arena.writer, arena.director, arena.analyst, arena.handshake, arena.hosting, http:
                stack.callback(tasks.create_task(part.run()).cancel)
            if not private:
                await _carry_on(arena)
                stack.enter_context(_leaving_address(arena))
            await stack.enter_async_context(Port(arena.handshake, http.connect).serving(listener))
            stack.push_async_callback(_stop_play, arena)  # before the sockets close, so that no bot is blamed
            if not private:
                stack.callback(tasks.create_task(arena.ladder.run()).cancel)
            yield arena


async def _carry_on(arena: Arena) -> None:
    await arena.registry.load()
    await arena.hosting.open(arena.database, arena.lobby, arena.registry)
    for tournament in await left_running(arena.database):
        await arena.director.carry_on(tournament)
    for tournament, on_ladder in await analyses.unfinished(arena.database):
        arena.analyst.wake(tournament, on_ladder)
    await arena.ladder.load()


@contextlib.contextmanager
def _leaving_address(arena: Arena) -> Iterator[None]:
    """Beside a SQLite file, for the commands that are given only that."""
    if path := arena.database.url_file:
        with contextlib.suppress(OSError):  # a full disk must not keep the arena from starting
            path.write_text(arena.url)
    try:
        yield
    finally:
        if path:
            path.unlink(missing_ok=True)


async def _stop_play(arena: Arena) -> None:
    await arena.director.stop()
    try:
        await asyncio.wait_for(arena.writer.flush(), FLUSH_SECONDS)
    except TimeoutError:
        logger.warning("%d finished pairs could not be stored; they will be played again.", arena.writer.backlog)
