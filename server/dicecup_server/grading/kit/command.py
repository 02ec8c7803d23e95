"""The command `dicecup-kit`."""

import asyncio
import io
import itertools
import logging
import os
import secrets
import sys
from argparse import Namespace

import msgspec

from dicecup_protocol import DicecupError, Draws, Turn, load_game
from dicecup_protocol.errors import in_words
from dicecup_runner.check import findings
from dicecup_runner.kinds.reading import HandedIn
from dicecup_runner.runner import Runner
from dicecup_runner.wire.client import run_bot
from dicecup_server.files.situations import read_situation
from dicecup_server.grading.kit.opponents import parse_bot
from dicecup_server.grading.kit.options import assignment, command_line
from dicecup_server.grading.kit.outcome import outcome_in_words, outcome_of
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.settings import Settings, with_odds
from dicecup_server.referee.pair import RunnerSide, play_pair
from dicecup_server.referee.referee import Referee
from dicecup_server.referee.spec import Fixture, TournamentSpec

FAILED_STATUS, MISTAKE_STATUS, INTERRUPTED_STATUS = 1, 2, 130


async def check(options: Namespace) -> int:
    bot, found = parse_bot(options.bot, HandedIn.ALL), []
    seconds = options.move_time + assignment().bank
    async for finding in findings(bot, load_game(options.game, options.rules), seconds):
        found.append(finding)
        if not options.json:
            print(finding, flush=True)
    is_sound = not any(finding.fails for finding in found)
    if options.json:
        _print_json({"ok": is_sound, "cases": found})
    if not is_sound and options.bot.lower().endswith(".py"):
        print("It was checked alone, as if handed in. If it needs other files, check their folder.", file=sys.stderr)
    return 0 if is_sound else FAILED_STATUS


async def play(options: Namespace) -> int:
    bot, opponent = parse_bot(options.bot), parse_bot(options.opponent)
    names = bot.name, f"{opponent.name} (2)" if opponent.name == bot.name else opponent.name
    keys = "game", "rules", "pairs", "move_time", "bank", "increment", "lag"
    settings = with_odds(Settings(**{key: getattr(options, key) for key in keys}), [bot.clock, opponent.clock])
    spec = TournamentSpec(1, settings, names, options.seed or secrets.token_hex(10))
    pairs: list[list[MatchRecord]] = []
    turn_ids = itertools.count(2**52)  # as large as an arena's
    for each in bot, opponent:
        each.check_game(spec.game)
    async with Runner(bot, settings.lag) as first, Runner(opponent, settings.lag) as second:
        sides = RunnerSide(first.answer), RunnerSide(second.answer)
        for number in range(settings.pairs):
            pairs.append(await play_pair(Referee(spec, Fixture(number, number, 0, 1), turn_ids), sides))
            if not options.json:
                points = " and ".join(f"{match.points_of(bot.name):+}" for match in pairs[-1])
                print(f"Pair {number + 1} of {settings.pairs}: {points}", file=sys.stderr, flush=True)
    if options.json:
        _print_json(outcome_of(spec, pairs))
    else:
        print("", *outcome_in_words(outcome_of(spec, pairs)), sep="\n")
    return 0


async def hint(options: Namespace) -> int:
    bot, game = parse_bot(options.bot), load_game(options.game, options.rules)
    bot.check_game(game)
    situation = read_situation(game, options.position or game.start(Draws("hint", "start")), options.roll)
    async with Runner(bot) as runner:
        result, ms = await runner.ask(Turn.asking(game, situation), options.move_time)
    print(f"It took {ms:,.0f} ms of {1000 * options.move_time:,.0f}.", file=sys.stderr)
    if options.json:
        _print_json(result)
    else:
        print(result.move)
    return 0


async def run(options: Namespace) -> int:
    bot, token = parse_bot(options.bot), options.token or os.environ.get("DICECUP_TOKEN", "")
    logging.getLogger("dicecup_runner").setLevel(logging.INFO)
    await run_bot(bot.without_odds(), options.url, token, options.capacity or bot.capacity or 1, options.games or ())
    return 0


def _print_json(result: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")


class _InTheKitsWords(logging.Formatter):
    """After a failed turn, the client names the `dicecup` command that repeats it."""

    def format(self, record: logging.LogRecord) -> str:
        return super().format(record).replace(": dicecup hint ", ": dicecup-kit hint ")


def main() -> None:
    options, given = command_line().parse_args(), assignment()
    if getattr(options, "game", "").lower() == given.game:
        options.rules = options.rules or given.rules
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may have letters that the terminal has not
    (log := logging.StreamHandler()).setFormatter(_InTheKitsWords())
    logging.getLogger().addHandler(log)
    command = {"check": check, "play": play, "hint": hint, "run": run}[options.command]
    try:
        sys.exit(asyncio.run(command(options)))
    except (DicecupError, OSError) as mistake:
        print(f"Error: {in_words(mistake) if isinstance(mistake, OSError) else mistake}", file=sys.stderr)
        sys.exit(MISTAKE_STATUS)
    except KeyboardInterrupt:
        sys.exit(0 if command is run else INTERRUPTED_STATUS)
