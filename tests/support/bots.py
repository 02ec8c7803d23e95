"""Bots of other people's, as files and folders in the test's own directory."""

import asyncio
import contextlib
import shlex
import sys
from pathlib import Path

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Turn
from dicecup_protocol.addresses import ArenaAddress
from dicecup_runner.runner import Runner
from dicecup_runner.wire.client import Client, loaded_runners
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


async def first_reply(description, turn=None):
    async with Runner(parse_bot(description)) as runner:
        return await runner.answer(turn or opening())


@contextlib.asynccontextmanager
async def playing(url, token, bot="random", capacity=1):
    async with loaded_runners(parse_bot(bot), capacity) as runners:
        task = asyncio.create_task(Client(runners, ArenaAddress(url), token).run())
        yield task
        task.cancel()
        await asyncio.wait([task])
