"""Running an arena, and looking after its database."""

from typing import Annotated

from typer import Option

from dicecup_server.cli.options import DEFAULT_DB, DEFAULT_PORT, AsJson, Db, seconds
from dicecup_server.cli.output import emit, print_json
from dicecup_server.records import ABSENT_AFTER_SECONDS


def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = DEFAULT_PORT,
    db: Db = DEFAULT_DB,
    absent_after: Annotated[float, seconds("How long a tournament waits for absent bots.")] = ABSENT_AFTER_SECONDS,
    as_json: Annotated[bool, Option("--json", help="Print the arena's URL as JSON once it listens.")] = False,
) -> None:
    """Run an arena: the bots' websocket, the HTTP API and the pages, on one port.

    It carries on with whatever was running when it last stopped.
    """
    import asyncio
    import gc
    import logging

    from dicecup_server.cli import admin_token
    from dicecup_server.cli.running import run
    from dicecup_server.lifecycle import open_arena
    from dicecup_server.tournaments.checks import check_seconds

    async def keep_serving() -> None:
        async with open_arena(db, host, port, admin_token.for_serving(), absent_after) as arena:
            logging.getLogger(__name__).info("Serving %s at %s", arena.services.database.label, arena.url)
            gc.freeze()  # or every full collection would walk through all the libraries, and stall play for 0.1 s
            gc.set_threshold(
                100_000
            )  # with a thousand bots, even a young collection walks through all that is in flight
            if as_json:
                print_json({"url": arena.url})
            await asyncio.Future()

    check_seconds("wait for absent bots", absent_after)
    run(keep_serving(), until_stopped=True)


def upgrade(db: Db = DEFAULT_DB, as_json: AsJson = False) -> None:
    """Create the database, or bring its schema up to date. An arena does so itself when it starts."""
    from dicecup_server.cli.running import run
    from dicecup_server.store import schema
    from dicecup_server.store.database import Database

    async def migrate() -> dict[str, str | None]:
        async with Database(db) as database:
            return {"database": database.label, "from": await schema.upgrade(database), "to": schema.REVISIONS[-1]}

    emit(run(migrate()), as_json, lambda done: print(f"{done['database']} is up to date, at schema {done['to']}."))
