import asyncio
import contextlib
import itertools
import time
from pathlib import Path

import pytest
from websockets.asyncio.server import serve

from dicecup_bots.catalog import parse_bot
from dicecup_client import client
from dicecup_client.client import Client
from dicecup_client.player import Player
from dicecup_protocol import DicecupError
from dicecup_protocol.addresses import ArenaAddress
from tests.support.arena import endings, eventually
from tests.support.commands import free_port


@contextlib.asynccontextmanager
async def playing(url, token, bot="random", capacity=1):
    async with Player(parse_bot(bot), capacity) as player:
        task = asyncio.create_task(Client(player, ArenaAddress(url), token).run())
        yield task
        task.cancel()
        await asyncio.wait([task])


async def test_it_comes_back_after_a_drop_and_loses_nothing(arena, monkeypatch):
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{free_port()}")  # which must be passed by
    await arena.bot("other", think=0.005)
    async with playing(arena.url, await arena.token("ours")):
        tournament = await arena.create("ours", "other", pairs=4)
        await arena.until(tournament, lambda found: found["finished_pairs"])
        arena.parts.lobby.connections("ours")[0].socket.transport.abort()
        assert set(endings(await arena.finish(tournament))) == {"played"}


SLOW_TO_LOAD = """
import os, time
if os.path.exists("unloadable"):
    os.remove("unloadable")
    raise ImportError
time.sleep(0.7)
def choose(turn):
    time.sleep(0.02)
    if turn.position == "7" and not os.path.exists("done"):
        {trouble}
    return turn.legal[0]
"""


@pytest.mark.parametrize(
    ("trouble", "expected"),
    [
        ("open('done', 'w'); open('unloadable', 'w'); os._exit(1)", {"played"}),
        ("open('done', 'w'); os.system('sleep 60')", {"timeout", "resigned"}),  # whichever side loses patience first
        ("os._exit(1)", {"resigned"}),
        ("return '\\ud800'", {"illegal_move"}),
    ],
    ids=["dies once", "hangs in a child", "always dies", "returns no text"],
)
async def test_a_workers_trouble_costs_that_match_at_most(arena, trouble, expected):
    Path("mine.py").write_text(SLOW_TO_LOAD.format(trouble=trouble))  # noqa: ASYNC240
    await arena.bot("other", capacity=2)
    async with playing(arena.url, await arena.token("ours"), "mine.py", capacity=2):
        tournament = await arena.create("ours", "other", pairs=2, positions=["7", "9-9"], move_time=0.6, grace=30)
        first, *others = endings(await arena.finish(tournament))
    assert first in expected
    assert others == ["played"] * 3


async def test_it_stops_when_its_token_is_refused_or_revoked(arena):
    async with playing(arena.url, "wrong") as task:
        with pytest.raises(DicecupError, match="not that of any registered bot"):
            await task
    async with playing(arena.url, await arena.token("ours")) as task:
        await eventually(lambda: arena.parts.lobby.connections("ours"))
        await arena.post("/bots/revoke", {"name": "ours"})
        with pytest.raises(DicecupError, match="revoked"):
            await task


async def test_it_backs_off_from_an_arena_that_accepts_and_closes():
    attempts = []

    async def hang_up(socket):
        attempts.append(time.monotonic())
        await socket.close(1013)

    async with (
        serve(hang_up, "127.0.0.1", 0) as server,
        playing(f"127.0.0.1:{server.sockets[0].getsockname()[1]}", "t"),
    ):
        await eventually(lambda: len(attempts) == 5)
    waits = [later - earlier for earlier, later in itertools.pairwise(attempts)]
    assert all(wait > 0.045 * 2**number for number, wait in enumerate(waits))


async def test_it_gives_up_on_an_arena_that_it_has_never_reached(monkeypatch):
    monkeypatch.setattr(client, "FIRST_CONTACT_SECONDS", 0.1)
    async with playing(f"127.0.0.1:{free_port()}", "token") as task:
        with pytest.raises(DicecupError, match="No arena answers"):
            await task
