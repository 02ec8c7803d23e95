"""The arena is in the test's process, so `time.sleep` holds it up."""

import asyncio
import time

import pytest

from dicecup_runner.processes import clock as clock_module
from dicecup_runner.processes.clock import Clock
from tests.support.arena import endings, running_arena

TIMED = {"move_time": 0.1, "luck": False, "positions": ["9-9"]}


def hold_up(seconds):
    time.sleep(seconds)


async def first_turn(arena, **settings):
    ada = await arena.connect("ada")
    await arena.bot("bob")
    await arena.create("ada", "bob", **TIMED | settings)
    return ada, await ada.next("turn")


async def test_a_freeze_does_not_count():
    clock = Clock()
    with clock.running():
        before = clock.now_ms()
        hold_up(0.3)
        assert clock.now_ms() - before <= 1000 * clock_module.TICK_SECONDS


async def test_an_alarm_never_rings_early():
    clock, rung = Clock(), asyncio.Future()
    with clock.running():
        due = clock.now_ms() + 50
        clock.set_alarm(due, lambda: rung.set_result(clock.now_ms()))
        hold_up(0.3)
        assert await rung >= due


async def test_a_freeze_forfeits_nobody_and_is_stored_as_true_and_forgiven_time(arena):
    ada, turn = await first_turn(arena, move_time=0.4, bank=0, lag=0.3)
    hold_up(0.8)
    await asyncio.sleep(0.02)
    await ada.answer(turn)
    arena.autoplay(ada)
    first, second = await arena.finish(1)
    move = first["moves"][0]
    assert endings([first, second]) == ["played"] * 2
    assert move["wall_ms"] >= 820
    assert 790 <= move["forgiven_ms"] < move["wall_ms"]
    assert max(row["max_forgiven_ms"] for row in await arena.get("/timing", tournament=1)) >= move["forgiven_ms"]


async def test_a_reply_that_waited_in_a_stall_is_in_time(arena, monkeypatch):
    monkeypatch.setattr(clock_module, "FREEZE_MS", 60_000)
    ada, turn = await first_turn(arena, move_time=0.4, lag=0)
    ada.socket.transport.set_write_buffer_limits(0)
    await ada.answer(turn)
    hold_up(0.5)
    await ada.next("turn")
    assert [len(match["moves"]) > 0 for match in (await arena.get("/tournaments/1/pairs/0"))["matches"]] == [True] * 2
    assert (await arena.get("/tournaments/1/pairs/0"))["matches"][0]["moves"][0]["wall_ms"] >= 500


async def test_small_stalls_add_up_to_no_free_thinking(arena, monkeypatch):
    monkeypatch.setattr(clock_module, "FREEZE_MS", 60_000)
    ada, turn = await first_turn(arena)
    for _ in range(15):
        hold_up(0.03)
        await asyncio.sleep(0.001)
    await ada.answer(turn)
    assert (await ada.next())["code"] == "timeout"


@pytest.mark.slow
async def test_absence_and_grace_wait_while_bots_find_the_arena_again(arena):
    ada, _ = await first_turn(arena, move_time=60, pairs=2, grace=0, absent_after=0)
    ada.socket.transport.abort()
    hold_up(1.5)
    await asyncio.sleep(0.1)
    await arena.bot("ada")
    assert endings(await arena.finish(1)) == ["played"] * 4


async def test_a_restarted_arena_gives_its_bots_time_to_come_back():
    async with running_arena("arena.db") as arena:
        await arena.connect("ada"), await arena.connect("bob")
        await arena.create("ada", "bob", absent_after=0, move_time=60)
    async with running_arena("arena.db") as restarted:
        restarted.tokens = arena.tokens
        await restarted.until(1, lambda found: "Waiting for" in (found["note"] or ""))
        await restarted.bot("ada"), await restarted.bot("bob")
        assert endings(await restarted.finish(1)) == ["played"] * 2
