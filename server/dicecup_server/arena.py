"""Starts an arena, watches its tasks, and stops it without losing a finished pair."""

import asyncio
import contextlib
import logging
import resource
from collections.abc import AsyncIterator, Coroutine
from dataclasses import dataclass
from typing import Any

from dicecup_server.api.app import create_app
from dicecup_server.api.one_port import listen, serving
from dicecup_server.records import ABSENT_AFTER_SECONDS
from dicecup_server.services import Services
from dicecup_server.store import analyses, schema
from dicecup_server.store.database import Database
from dicecup_server.store.ownership import Ownership
from dicecup_server.store.tournaments import left_running

logger = logging.getLogger(__name__)

FLUSH_SECONDS = 2.0
OPEN_FILES = 16_384


@dataclass(frozen=True)
class Arena:
    url: str
    services: Services


@contextlib.asynccontextmanager
async def open_arena(
    location: str,
    host: str,
    port: int,
    admin_token: str,
    absent_after: float = ABSENT_AFTER_SECONDS,
    private: bool = False,
) -> AsyncIterator[Arena]:
    """A `private` arena admits only its guests, and leaves the database's other tournaments alone.

    If one of the arena's tasks fails, the block is cancelled and that task's exception is raised.
    """
    allow_many_sockets()
    try:
        async with contextlib.AsyncExitStack() as stack:
            database = await stack.enter_async_context(Database(location))
            tasks = await stack.enter_async_context(asyncio.TaskGroup())

            def keep_running(work: Coroutine[Any, Any, object]) -> None:
                stack.callback(tasks.create_task(work).cancel)

            ownership = Ownership(database)
            keep_running(ownership.keep())
            await ownership.held()
            listener = stack.enter_context(listen(host, port))
            await schema.upgrade(database)
            services = Services(database, absent_after)
            keep_running(services.writer.run())
            keep_running(services.director.run())
            keep_running(services.analyst.run())
            unfinished = await left_running(database)
            if not private:
                await services.registry.load()
                for tournament in unfinished:
                    logger.info("Carrying on with tournament %d.", tournament)
                    await services.director.resume(tournament)
                for tournament in await analyses.unfinished(database):
                    services.analyst.wake(tournament)
            url = await stack.enter_async_context(serving(listener, create_app(services, admin_token), services.gate))
            if database.url_file:
                stack.callback(database.url_file.unlink, missing_ok=True)
                with contextlib.suppress(OSError):  # a full disk must not keep the arena from starting
                    database.url_file.write_text(url)
            stack.push_async_callback(_stop_play, services)  # before the sockets close, so that no bot is blamed
            yield Arena(url, services)
    except BaseExceptionGroup as group:
        first: BaseException = group
        while isinstance(first, BaseExceptionGroup):
            first = first.exceptions[0]
        raise first from first.__cause__


async def _stop_play(services: Services) -> None:
    await services.director.stop()
    try:
        await asyncio.wait_for(services.writer.flush(), FLUSH_SECONDS)
    except TimeoutError:
        logger.warning("%d finished pairs could not be stored; they will be played again.", services.writer.backlog)


def allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
