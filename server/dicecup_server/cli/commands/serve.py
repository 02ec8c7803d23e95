"""Running an arena, and looking after its database."""

from pathlib import Path
from typing import Annotated

from typer import Option

from dicecup_protocol.addresses import DEFAULT_PORT
from dicecup_server.cli.config import ConfigFile
from dicecup_server.cli.options import AsJson, Db, seconds
from dicecup_server.cli.output import emit, print_json
from dicecup_server.cli.running import run
from dicecup_server.records.settings import ABSENT_AFTER_SECONDS
from dicecup_server.results.choice import DEFAULT_DB


def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")] = DEFAULT_PORT,
    db: Db = DEFAULT_DB,
    absent_after: Annotated[float, seconds("How long a tournament waits for absent bots.")] = ABSENT_AFTER_SECONDS,
    house: Annotated[
        list[str] | None, Option(metavar="BOT", help="A bot that the arena runs itself; repeatable.")
    ] = None,
    uploads: Annotated[
        bool, Option("--uploads", help="Take bots from their owners, and run them in a sandbox.")
    ] = False,
    guests: Annotated[bool, Option("--guests", help="Let people play the house bots in a browser.")] = False,
    ladder: Annotated[bool, Option("--ladder", help="Start the ladder: the last one, or else the default.")] = False,
    about: Annotated[Path | None, Option(metavar="FILE.md", help="Your own text for the front page.")] = None,
    join_code: Annotated[
        str | None, Option(envvar="DICECUP_JOIN_CODE", metavar="CODE", help="Whoever knows it can register a bot.")
    ] = None,
    config: ConfigFile = None,
    as_json: Annotated[bool, Option("--json", help="Print the arena's URL as JSON once it listens.")] = False,
) -> None:
    """Run an arena: the bots' websocket, the HTTP API and the pages, on one port.

    It carries on with whatever was running when it last stopped.
    """
    from dicecup_server.grading.kit.packing.wheel import kit_of
    from dicecup_server.local import serve as study

    duties = study.Duties(house or (), uploads, guests, ladder, about, join_code, kit_of)
    run(
        study.serve(db, host, port, absent_after, duties, lambda url: print_json({"url": url}) if as_json else None),
        until_stopped=True,
    )


def upgrade(db: Db = DEFAULT_DB, as_json: AsJson = False) -> None:
    """Create the database, or bring its schema up to date. Commands that write upgrade one as they open it."""
    from dicecup_server.store.schema import upgrade_at

    emit(run(upgrade_at(db)), as_json, lambda done: print(f"{done['database']} is up to date, at schema {done['to']}."))
