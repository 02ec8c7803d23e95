"""Checking a bot, or a game, before it meets an arena."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from dicecup_protocol import load_game
from dicecup_protocol.addresses import DEFAULT_PORT
from dicecup_server.cli.config import ConfigFile
from dicecup_server.cli.options import BOT_HELP, AsJson, GameName, Rules, seconds
from dicecup_server.cli.output import emit, print_json
from dicecup_server.cli.running import run
from dicecup_server.records.settings import Settings

if TYPE_CHECKING:
    from dicecup_runner.check import Finding


def bot(
    description: Annotated[str | None, Argument(metavar="[BOT]", help=BOT_HELP)] = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to wait, without a BOT.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="Likewise.")] = DEFAULT_PORT,
    wait: Annotated[float, seconds("How long to wait for it to connect.")] = 300,
    move_time: Annotated[float, seconds("Time for an ordinary move.")] = Settings.move_time,
    bank: Annotated[float, seconds("Extra time for a match, all of which one move may take.")] = Settings.bank,
    game: GameName = Settings.game,
    rules: Rules = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Put a bot through the hard cases, and say what to fix. Exits with 1 if a grader would fail it.

    Without a BOT, it waits for one in any language to connect, with any token.
    """
    from dicecup_server.local.bot_check import check_bot

    async def examine() -> list["Finding"]:
        findings = []
        async for finding in check_bot(description, load_game(game, rules), move_time, bank, (host, port), wait):
            findings.append(finding)
            if not as_json:
                print(finding, flush=True)
        return findings

    findings = run(examine())
    is_sound = not any(finding.fails for finding in findings)
    if as_json:
        print_json({"ok": is_sound, "cases": findings})
    raise typer.Exit(0 if is_sound else 1)


def game(name: Annotated[str, Argument(metavar="NAME", help="An installed game.")], as_json: AsJson = False) -> None:
    """Check that a game keeps to the interface, under each of its rules."""
    from dicecup_protocol.games.conformance import check_all_rules

    turns = check_all_rules(name)
    summary = f"{name} conforms, over {sum(turns.values()):,} turns of random play."
    emit({"game": name, "ok": True, "turns": turns}, as_json, lambda _: print(summary))
