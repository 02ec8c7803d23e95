"""Connections that fall silent."""

import asyncio

import pytest

from dicecup_server.connections import handshake
from dicecup_server.records import limits
from tests.support.arena import endings, eventually


@pytest.fixture
def quick_pings(monkeypatch):
    monkeypatch.setattr(handshake, "STEP_SECONDS", 0.02)
    monkeypatch.setattr(limits, "PING_SECONDS", 0.04)
    monkeypatch.setattr(limits, "SILENT_SECONDS", 0.3)


async def test_a_dead_bot_is_dropped_but_not_one_that_is_idle_or_thinks_without_answering_pings(quick_pings, arena):
    dead, thinker = await arena.connect("dead"), await arena.connect("thinker")
    await arena.bot("idle")
    await arena.create("thinker", "idle", move_time=60)
    turn = await thinker.next("turn")
    for wire in thinker, dead:
        wire.socket.transport.pause_reading()
    await eventually(lambda: not arena.parts.lobby.connections("dead"))
    await asyncio.sleep(0.1)
    assert [bot["connections"] for bot in await arena.get("/bots")] == [0, 1, 1]
    thinker.socket.transport.resume_reading()
    await thinker.answer(turn)
    arena.autoplay(thinker)
    assert endings(await arena.finish(1)) == ["played"] * 2


async def test_a_frozen_replica_is_given_no_turn(arena, monkeypatch):
    monkeypatch.setattr(limits, "PROBE_SECONDS", 0.3)
    monkeypatch.setattr("dicecup_server.connections.connection.JUST_HEARD_MS", 0)
    (await arena.connect("ada", capacity=4)).socket.transport.pause_reading()
    await arena.bot("ada"), await arena.bot("bob", capacity=4)
    assert endings(await arena.finish(await arena.create("ada", "bob", pairs=6, move_time=60))) == ["played"] * 12
