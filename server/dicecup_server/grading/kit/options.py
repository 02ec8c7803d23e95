"""The command line of `dicecup-kit`."""

import json
import os
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from dicecup_protocol.addresses import DEFAULT_URL
from dicecup_protocol.errors import quoted
from dicecup_runner.description.setting_values import real_number, short_text, whole_number
from dicecup_server.records import limits
from dicecup_server.records.settings import Settings

BOT_HELP = "A source file, a folder, a zip, or program:command=./bot."
ASSIGNMENT_FILE, SET_BY_THE_KIT = "assignment.json", ("game", "rules", "move_time", "bank", "increment", "lag")


def assignment() -> Settings:
    """As the lecturer set it, when the kit was made."""
    kit = find_spec("dicecup_kit")
    file = Path(kit.origin).with_name(ASSIGNMENT_FILE) if kit and kit.origin else None
    return Settings(**json.loads(file.read_text()) if file and file.exists() else {})


def command_line() -> ArgumentParser:
    given = assignment()
    parser = ArgumentParser("dicecup-kit", description="Try a Dicecup bot as it will be graded.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.add_argument("bot", metavar="BOT", help=BOT_HELP)
        return added

    _add_match_options(command("check", "Put a bot through the hard cases. Exits with 1 if it fails any."))

    play = command("play", "Play a bot against another, and show the score and the forfeits.")
    _add(play, "opponent", "OPPONENT", "random, simple or another BOT.", "random", nargs="?")
    _add(play, "--pairs", "N", "Pairs of matches to play.", Settings.pairs, whole_number(limits.PAIRS))
    _add(play, "--seed", "TEXT", "Fixes the dice.", None, short_text)
    seconds = real_number(limits.SECONDS, " of seconds")
    _add(play, "--bank", "SECONDS", "Extra time for each bot in each match.", given.bank, seconds)
    _add(play, "--increment", "SECONDS", "Added to the bank after each move.", given.increment, seconds)
    _add(play, "--lag", "SECONDS", "How late a reply may be, free of charge.", given.lag, seconds)
    _add_match_options(play)

    hint = command("hint", "Ask a bot for one move, as to repeat a turn that it failed.")
    _add(hint, "--position", "POSITION", "By default, the start of a match.")
    _add(hint, "--roll", "DICE", "Such as 31. Without one, a bot is asked about the cube.")
    _add_match_options(hint)

    run = command("run", "Connect a bot to an arena, and keep it connected until Ctrl-C.")
    _add(run, "--url", "URL", "The arena's address, or set DICECUP_URL.", os.environ.get("DICECUP_URL") or DEFAULT_URL)
    _add(run, "--token", "TEXT", "The bot's token. It is safer in DICECUP_TOKEN.")
    _add(run, "--capacity", "N", "Pairs at once.", None, whole_number(limits.CONNECTIONS_OF_ONE_BOT))
    run.add_argument("--game", dest="games", action="append", metavar="NAME", help="Play only this; repeatable.")
    return parser


def _add_match_options(parser: ArgumentParser) -> None:
    given = assignment()
    seconds = real_number(limits.SECONDS, " of seconds", may_be_zero=False)
    _add(parser, "--move-time", "SECONDS", "Time for each move.", given.move_time, seconds)
    _add(parser, "--game", "NAME", "backgammon, nim, or one that you have installed.", given.game)
    _add(parser, "--rules", "NAME", f"Such as cube or match-3. [default: {given.rules or 'the first of the game'}]")
    parser.add_argument("--json", action="store_true", help="Print only JSON on standard output.")


def _add(
    parser: ArgumentParser,
    name: str,
    placeholder: str,
    meaning: str,
    default: object = None,
    reader: Callable[[str], object] = str,
    nargs: str | None = None,
) -> None:
    def read(text: str) -> object:
        try:
            return reader(text)
        except ValueError as error:
            raise ArgumentTypeError(f"it must be {error}, not {quoted(text)}.") from None

    meaning += "" if default is None else " [default: %(default)s]"
    parser.add_argument(name, metavar=placeholder, help=meaning, default=default, type=read, nargs=nargs)
