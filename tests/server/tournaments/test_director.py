import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from dicecup_server.referee.referee import Referee
from dicecup_server.tournaments.resources import Resources
from dicecup_server.verify.tournament import verify
from tests.support.arena import endings, eventually, running_arena
from tests.support.commands import lines_of, mistake_of, without_times


async def most_in_flight(arena, tournament):
    most = 0
    while run := arena.parts.director._running.get(tournament):
        most = max(most, run.playing)
        await asyncio.sleep(0.001)
    return most


def turns(seen):
    return [message for message in seen if message["type"] == "turn"]


async def test_a_tournament_may_be_created_before_its_bots_connect(arena):
    tournament = await arena.create("ada", "bob")
    await arena.bot("ada")
    await arena.until(tournament, lambda found: "Waiting for bob" in (found["note"] or ""))
    await arena.bot("bob")
    assert endings(await arena.finish(tournament)) == ["played"] * 2


@pytest.mark.slow
async def test_concurrency_is_obeyed_and_changes_no_match(arena):
    for name in "abc":
        await arena.bot(name, think=0.001, capacity=8)
    results = []
    for concurrency in 1, 5:
        tournament = await arena.create(*"abc", rules="dice", pairs=3, concurrency=concurrency, luck=False)
        assert await most_in_flight(arena, tournament) == concurrency
        results.append([{**match, "match": None} for match in without_times(await arena.finish(tournament))])
    assert results[0] == results[1]


@pytest.mark.parametrize(("cores_of_a", "expected"), [(1, 3), (2, 1), (8, 1)])
@pytest.mark.slow
async def test_no_more_cores_are_busy_than_the_budget_has(cores_of_a, expected):
    resources = Resources.of_this_machine()
    resources.budget.limit(3, {"a": cores_of_a, "b": 1})
    async with running_arena("arena.db", resources=resources) as arena:
        await arena.bot("a", think=0.001, capacity=8), await arena.bot("b", capacity=8)
        assert await most_in_flight(arena, await arena.create("a", "b", pairs=5)) == expected


async def test_replicas_and_capacity_share_out_the_pairs(arena):
    replicas = [await arena.bot("ada", think=0.001, capacity=capacity) for capacity in (1, 2)]
    await arena.bot("bob", capacity=100)
    assert await most_in_flight(arena, await arena.create("ada", "bob", pairs=12)) == 3
    one, other = ({turn["match"] for turn in turns(seen)} for seen in replicas)
    assert (len(one | other), one & other) == (24, set())
    assert 0 < len(one) < len(other)


@pytest.mark.slow
async def test_a_tournament_is_not_starved_by_two_that_each_use_one_of_its_bots(arena):
    for name, think in zip("abcd", (0.001, 0.002, 0, 0), strict=True):
        await arena.bot(name, think)
    long_ones = [await arena.create(*bots, pairs=5000) for bots in ("ac", "bd")]
    await arena.finish(await arena.create("a", "b", pairs=3))
    assert all([0 < (await arena.progress(number))["finished_pairs"] < 100 for number in long_ones])


async def test_absent_bots_forfeit_last_and_all_together(arena):
    await arena.bot("ada", think=0.005), await arena.bot("bob")
    await arena.bot("only-backgammon", games=["backgammon"])
    tournament = await arena.create("gone", "ada", "only-backgammon", "bob", pairs=3, absent_after=0)
    await arena.until(tournament, lambda found: found["finished_pairs"])
    so_far = endings(await arena.get(f"/tournaments/{tournament}/matches"))
    assert "absent" not in so_far or so_far.count("played") == 6
    results = {(frozenset(match["bots"]), match["ending"], match["points"]) for match in await arena.finish(tournament)}
    assert {(frozenset(["ada", "bob"]), "played", 1), (frozenset(["gone", "only-backgammon"]), "absent", 0)} < results
    board = await arena.get("/leaderboard", tournament=tournament)
    assert [(row["forfeits"], row["losses"]) for row in board[2:]] == [(18, 12)] * 2
    assert (await verify(arena.services.reader, tournament)).ok


async def test_busy_is_not_absent(arena):
    await arena.bot("ada"), await arena.bot("bob", think=0.02), await arena.bot("eve")
    await arena.create("ada", "bob")
    assert endings(await arena.finish(await arena.create("ada", "eve", absent_after=0))) == ["played"] * 2


async def test_pausing_lets_the_running_pair_finish(arena):
    ada = await arena.connect("ada")
    await arena.bot("bob")
    tournament = await arena.create("ada", "bob", pairs=3)
    turn = await ada.next("turn")
    assert (await arena.post(f"/tournaments/{tournament}/pause")).json()["status"] == "paused"
    await ada.answer(turn)
    arena.autoplay(ada)
    await arena.until(tournament, lambda found: found["finished_pairs"])
    await asyncio.sleep(0.2)
    assert (await arena.progress(tournament))["finished_pairs"] == 1
    await arena.post(f"/tournaments/{tournament}/resume")
    assert endings(await arena.finish(tournament)) == ["played"] * 6


@pytest.mark.parametrize("answers_late", [False, True])
async def test_cancelling_drops_the_running_pair_and_frees_its_seats_at_once(arena, answers_late):
    ada = await arena.connect("ada")
    await arena.bot("bob")
    tournament = await arena.create("ada", "bob", move_time=3600)
    turn = await ada.next("turn")
    cancelled = (await arena.post(f"/tournaments/{tournament}/cancel")).json()
    assert (cancelled["status"], cancelled["seed"], cancelled["finished_pairs"]) == ("cancelled", "a seed", 0)
    assert await ada.next() == {"type": "withdraw", "id": turn["id"]}
    assert (await arena.post(f"/tournaments/{tournament}/resume")).status_code == 409
    await arena.create("ada", "bob")
    following = await ada.next("turn")
    if answers_late:
        await asyncio.sleep(0.1)
        await ada.answer(turn)
    await ada.answer(following)
    seen = arena.autoplay(ada)
    matches = await arena.finish(2)
    assert endings(matches) == ["played"] * 2
    assert "error" not in {message["type"] for message in seen}
    assert not answers_late or matches[0]["moves"][0]["forgiven_ms"] >= 99


@pytest.mark.slow
async def test_rounds_advance_level_though_two_bots_are_quicker(arena):
    for name, think in zip("abcd", (0.002, 0, 0, 0.002), strict=True):
        await arena.bot(name, think)
    await arena.until(await arena.create(*"abcd", pairs=500), lambda found: found["finished_pairs"] >= 40)
    await arena.post("/tournaments/1/cancel")
    pairs = [cell["matches"] // 2 for cell in (await arena.get("/tournaments/1/report"))["cross_table"]]
    assert len(pairs) == 6
    assert max(pairs) - min(pairs) <= 3


@pytest.mark.slow
async def test_a_slow_bot_with_a_large_capacity_leaves_its_opponents_their_share_of_seats(arena):
    await arena.connect("slow", capacity=100)
    await arena.bot("a", capacity=2), await arena.bot("b", capacity=2)
    await arena.create("slow", "a", "b", pairs=20, move_time=3600)
    await arena.until(1, lambda found: found["finished_pairs"] == 20)
    assert {row["ranked_by"] for row in await arena.get("/leaderboard", tournament=1)} == {"rating"}


async def test_a_pair_that_loses_its_worker_every_time_pauses_its_tournament_with_the_cause():
    tries = []

    def always_lost(spec, fixtures):
        tries.append(fixtures)
        return asyncio.ensure_future(asyncio.sleep(0))

    cluster = SimpleNamespace(slots=1, room_for=lambda bots: 1, send=always_lost)
    async with running_arena("arena.db", resources=replace(Resources.of_this_machine(), cluster=cluster)) as arena:
        await arena.bot("ada"), await arena.bot("bob")
        paused = await arena.until(await arena.create("ada", "bob"), lambda found: found["status"] == "paused")
    assert (len(tries), paused["finished_pairs"]) == (5, 0)
    assert "Pair 0, of ada and bob, lost a worker in each of 5 tries" in paused["note"]


@pytest.mark.slow
async def test_a_game_that_is_no_longer_installed_stops_only_what_needs_its_rules():
    async with running_arena("dicecup.db") as arena:
        await arena.bot("ada"), await arena.bot("bob")
        await arena.finish(await arena.create("ada", "bob"))
        await arena.create("ada", "late")
    with closing(sqlite3.connect("dicecup.db")) as database, database:
        database.execute("UPDATE tournaments SET game = 'gone', settings = json_set(settings, '$.game', 'gone')")
    async with running_arena("dicecup.db") as arena:
        assert "no game called 'gone'" in (await arena.progress(2))["note"]
        for page in "", "leaderboard", "timing", "tournaments/1", "tournaments/1/pairs", "bot?name=ada":
            assert (await arena.http.get(f"{arena.url}/{page}")).status_code == 200
        assert len(await arena.get("/leaderboard", game="gone")) == 2
        assert "no game called 'gone'" in (await arena.http.get("/tournaments/1/pairs/0")).text
        await arena.bot("cy"), await arena.bot("dee")
        assert endings(await arena.finish(await arena.create("cy", "dee"))) == ["played"] * 2
    assert len(lines_of("export", 1)) == 2
    assert "no game called 'gone'" in mistake_of("verify", 1)


async def test_our_own_bug_pauses_the_tournament_and_costs_no_bot_a_match(arena, monkeypatch, caplog):
    await arena.bot("ada"), await arena.bot("bob")
    with monkeypatch.context() as broken:
        broken.setattr(Referee, "receive", lambda *_: 1 / 0)
        tournament = await arena.create("ada", "bob", pairs=2)
        paused = await arena.until(tournament, lambda found: found["status"] == "paused")
    assert (paused["finished_pairs"], "ZeroDivisionError" in paused["note"], "Traceback" in caplog.text) == (
        0,
        True,
        True,
    )
    await arena.post(f"/tournaments/{tournament}/resume")
    assert endings(await arena.finish(tournament)) == ["played"] * 4


@pytest.mark.slow
async def test_a_hundred_bots_finish_though_some_are_broken(arena):
    names = [f"student {number}" for number in range(100)]
    await arena.connect(names[1])  # never answers
    for name in names[2:]:
        await arena.bot(name)
    tournament = await arena.create(*names, positions=["5"], move_time=0.01, lag=1, absent_after=0)
    await eventually(lambda: arena.parts.writer.backlog)
    await arena.post("/bots/revoke", {"name": names[1]})
    await arena.until(tournament, lambda found: found["status"] == "finished")
    board = await arena.get("/leaderboard", tournament=tournament)
    assert [row["forfeits"] for row in board[:98]] == [0] * 98
    assert {row["matches"] for row in board} == {198}
