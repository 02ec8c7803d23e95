import asyncio
import time

from dicecup_server.connections.clock import LONGEST_GAP_NS, Clock
from tests.support.arena import endings


async def test_a_stall_does_not_count():
    clock = Clock()
    with clock.running():
        before = clock.now_ms()
        time.sleep(0.2)  # noqa: ASYNC251
        assert clock.now_ms() - before <= LONGEST_GAP_NS / 1e6


async def test_an_alarm_never_rings_early():
    clock, rung = Clock(), asyncio.Future()
    with clock.running():
        due = clock.now_ms() + 50
        clock.set_alarm(due, lambda: rung.set_result(clock.now_ms()))
        time.sleep(0.1)  # noqa: ASYNC251
        assert await rung >= due


async def test_no_bot_forfeits_for_the_arenas_stall(arena):
    ada = await arena.connect("ada")
    await arena.bot("bob")
    tournament = await arena.create("ada", "bob", move_time=0.1)
    turn = await ada.next("turn")
    time.sleep(0.5)  # noqa: ASYNC251 (the arena is in this process)
    await ada.answer(turn)
    arena.autoplay(ada)
    assert endings(await arena.finish(tournament)) == ["played"] * 2
