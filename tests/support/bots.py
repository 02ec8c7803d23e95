"""Bots of other people's, as files and folders in the test's own directory."""

import asyncio
import contextlib
import shlex
import sys
from pathlib import Path

from dicecup_bots.catalog import parse_bot
from dicecup_client.client import Client, warm_players
from dicecup_client.player import NeedsRestart, Player
from dicecup_protocol import Turn
from dicecup_protocol.addresses import ArenaAddress
from tests.support.positions import BACKGAMMON, START

PYTHON = f"{shlex.quote(sys.executable)} -S"
FIRST_PLAY = "def choose(turn): return turn.legal[0]\n"


def write_files(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def opening(dice=(3, 1), time_ms=10_000):
    return Turn.of(BACKGAMMON, START, dice, time_ms)


def fingerprint(description):
    return parse_bot(description).built().fingerprint


async def reply_of(player, turn):
    """Whatever it costs the player, which is warm again afterwards."""
    try:
        return await player.answer(turn)
    except NeedsRestart as restart:
        await player.warm()
        return restart.reply


async def first_reply(description, turn=None):
    async with Player(parse_bot(description)) as player:
        try:
            return await player.answer(turn or opening())
        except NeedsRestart as restart:
            return restart.reply


@contextlib.asynccontextmanager
async def playing(url, token, bot="random", capacity=1):
    async with warm_players(parse_bot(bot), capacity) as players:
        task = asyncio.create_task(Client(players, ArenaAddress(url), token).run())
        yield task
        task.cancel()
        await asyncio.wait([task])
