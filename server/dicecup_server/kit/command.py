"""The command `dicecup-kit`."""

import asyncio
import io
import logging
import os
import secrets
import sys
import time
from argparse import Namespace

import msgspec

from dicecup_client.check import Finding
from dicecup_client.client import Client, warm_players
from dicecup_client.player import Player
from dicecup_client.turn_time import deadline_of
from dicecup_protocol import DicecupError, Draws, Turn, load_game
from dicecup_protocol.addresses import ArenaAddress
from dicecup_server.files.situations import read_situation
from dicecup_server.kit.checking import check_bot
from dicecup_server.kit.opponents import parse_bot
from dicecup_server.kit.options import command_line
from dicecup_server.kit.outcome import outcome_in_words, outcome_of
from dicecup_server.kit.playing import play_pairs
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.settings import Settings
from dicecup_server.referee.spec import TournamentSpec

FAILED_STATUS, MISTAKE_STATUS, INTERRUPTED_STATUS = 1, 2, 130


async def check(options: Namespace) -> int:
    findings: list[Finding] = []

    def note(finding: Finding) -> None:
        findings.append(finding)
        if not options.json:
            print(f"{'ok  ' if finding.ok else 'FAIL'}  {finding.case}: {finding.detail}", flush=True)

    await check_bot(parse_bot(options.bot), load_game(options.game, options.rules), options.move_time, note)
    is_sound = all(finding.ok for finding in findings)
    if options.json:
        _print_json({"ok": is_sound, "cases": findings})
    return 0 if is_sound else FAILED_STATUS


async def play(options: Namespace) -> int:
    bot, opponent = parse_bot(options.bot), parse_bot(options.opponent)
    names = bot.name, f"{opponent.name} (2)" if opponent.name == bot.name else opponent.name
    keys = "game", "rules", "pairs", "move_time", "bank", "lag"
    settings = Settings(**{key: getattr(options, key) for key in keys})
    spec = TournamentSpec(1, settings, names, options.seed or secrets.token_hex(10))
    pairs: list[list[MatchRecord]] = []

    def note(pair: list[MatchRecord]) -> None:
        pairs.append(pair)
        if not options.json:
            points = " and ".join(f"{match.points_of(bot.name):+}" for match in pair)
            print(f"Pair {len(pairs)} of {settings.pairs}: {points}", file=sys.stderr, flush=True)

    await play_pairs([bot, opponent], spec, note)
    if options.json:
        _print_json(outcome_of(spec, pairs))
    else:
        print("", *outcome_in_words(outcome_of(spec, pairs)), sep="\n")
    return 0


async def hint(options: Namespace) -> int:
    bot, game = parse_bot(options.bot), load_game(options.game, options.rules)
    bot.check_game(game)
    situation = read_situation(game, options.position or game.start(Draws("hint", "start")), options.roll)
    turn = Turn.asking(game, situation, round(1000 * options.move_time))
    async with Player(bot) as player:
        start = time.perf_counter()
        result = await player.choose(turn, deadline_of(turn))
        print(f"It took {1000 * (time.perf_counter() - start):,.0f} ms of {turn.time_ms:,}.", file=sys.stderr)
    result.move = turn.read_move(result.move).move
    if options.json:
        _print_json(result)
    else:
        print(result.move)
    return 0


async def run(options: Namespace) -> int:
    bot, address = parse_bot(options.bot), ArenaAddress(options.url)
    games = [load_game(game).name for game in options.games or ()]
    token = (options.token or os.environ.get("DICECUP_TOKEN", "")).strip()
    if not token or not token.isprintable():
        raise DicecupError("The bot needs the token that you were given: set DICECUP_TOKEN, or give --token.")
    logging.getLogger("dicecup_client").setLevel(logging.INFO)
    async with warm_players(bot, options.capacity or bot.capacity or 1) as players:
        await Client(players, address, token, games).run()
    return 0


def _print_json(result: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")


class _InTheKitsWords(logging.Formatter):
    """After a failed turn, the client names the `dicecup` command that repeats it."""

    def format(self, record: logging.LogRecord) -> str:
        return super().format(record).replace(": dicecup hint ", ": dicecup-kit hint ")


def main() -> None:
    options = command_line().parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may have letters that the terminal has not
    (log := logging.StreamHandler()).setFormatter(_InTheKitsWords())
    logging.getLogger().addHandler(log)
    command = {"check": check, "play": play, "hint": hint, "run": run}[options.command]
    try:
        sys.exit(asyncio.run(command(options)))
    except DicecupError as mistake:
        print(f"Error: {mistake}", file=sys.stderr)
        sys.exit(MISTAKE_STATUS)
    except KeyboardInterrupt:
        sys.exit(0 if command is run else INTERRUPTED_STATUS)
