"""Late bots, and bots that drop in the middle of a match."""

import asyncio
import time

import pytest

from tests.support.arena import endings, eventually
from tests.support.commands import without_times


async def first_turn(arena, hello=None, **settings):
    ada = await arena.connect("ada", **hello or {})
    await arena.bot("bob", capacity=8)
    tournament = await arena.create("ada", "bob", rules="dice", **settings)
    return tournament, ada, await ada.next("turn")


async def test_after_a_timeout_the_next_turn_waits_for_the_late_reply(arena):
    tournament, ada, turn = await first_turn(arena, move_time=0.6)
    assert (await ada.next("error"))["code"] == "timeout"
    with pytest.raises(TimeoutError):
        await ada.next("turn", seconds=0.2)
    await ada.answer(turn)
    seen = arena.autoplay(ada)
    assert endings(await arena.finish(tournament)) == ["timeout", "played"]
    assert "error" not in {message["type"] for message in seen}


async def test_a_bot_that_never_answers_gets_its_next_turn_one_move_time_later(arena):
    start = time.monotonic()
    tournament, ada, _ = await first_turn(arena, move_time=0.2)
    await ada.next("turn")
    assert time.monotonic() - start > 0.4
    assert endings(await arena.finish(tournament)) == ["timeout"] * 2


async def test_a_bot_that_comes_back_gets_the_same_turn_with_the_time_it_had_left(arena):
    tournament, ada, turn = await first_turn(arena)
    await asyncio.sleep(0.3)
    ada.socket.transport.abort()
    await asyncio.sleep(0.1)
    ada = await arena.connect("ada")
    again = await ada.next("turn")
    assert again["time_ms"] < 4900
    assert again == turn | {"time_ms": again["time_ms"]}
    await ada.answer(again)
    arena.autoplay(ada)
    disturbed = await arena.finish(tournament)
    calm = await arena.finish(await arena.create("ada", "bob", rules="dice"))
    assert [match["moves"] for match in without_times(disturbed)] == [match["moves"] for match in without_times(calm)]


async def test_a_bot_that_stays_away_forfeits_as_disconnected_and_then_as_absent(arena):
    tournament, ada, _ = await first_turn(arena, pairs=2, grace=0.1, absent_after=0.1)
    await ada.socket.close()
    assert endings(await arena.finish(tournament)) == ["disconnected"] * 2 + ["absent"] * 2


async def test_dropping_again_and_again_buys_no_more_than_the_grace(arena):
    tournament, ada, turn = await first_turn(arena, grace=0.5)
    drops = 0
    while (await arena.progress(tournament))["status"] == "running":
        ada.socket.transport.abort()
        await asyncio.sleep(0.2)
        ada, drops = await arena.connect("ada"), drops + 1
    assert drops < 12
    assert (await arena.finish(tournament))[0]["reason"].startswith(f"ada forfeited in position {turn['position']}")


async def test_the_same_instance_takes_over(arena):
    tournament, old, turn = await first_turn(arena, {"instance": "x"})
    seen = await arena.bot("ada", instance="x")
    assert ((await old.next("error"))["code"], await old.close_code()) == ("replaced", 1008)
    assert endings(await arena.finish(tournament)) == ["played"] * 2
    assert seen[0]["id"] == turn["id"]


async def test_a_busy_replica_takes_over_but_gets_one_turn_at_a_time(arena):
    tournament, failing, _ = await first_turn(arena, pairs=2)
    replica = await arena.connect("ada")
    own_turn = await replica.next("turn")
    failing.socket.transport.abort()
    await eventually(lambda: len(arena.parts.lobby.connections("ada")) == 1)
    with pytest.raises(TimeoutError):
        await replica.next("turn", seconds=0.1)
    await replica.answer(own_turn)
    arena.autoplay(replica)
    assert endings(await arena.finish(tournament)) == ["played"] * 4
