import asyncio
from unittest.mock import AsyncMock

import numpy as np
import pytest

from dicecup_protocol import DicecupError
from dicecup_server.analysis import analyst
from dicecup_server.analysis.backlog import Backlog
from dicecup_server.results.following import Observer, follow
from dicecup_server.results.remote import Remote
from dicecup_server.store import analyses
from dicecup_server.tournaments.director import Director
from dicecup_server.tournaments.running import LEAD_PAIRS
from dicecup_server.verify.tournament import verify
from tests.support.arena import running_arena


async def settled(arena, tournament):
    await arena.until(tournament, lambda t: t["status"] == "finished" and t["analysed_pairs"] == t["finished_pairs"])
    return await arena.get(f"/tournaments/{tournament}/report")


@pytest.mark.slow
async def test_an_analysis_outlives_its_arena_adds_up_and_can_be_made_again(location, monkeypatch):
    with monkeypatch.context() as asleep:
        asleep.setattr(Backlog, "add", lambda *_: None)
        async with running_arena(location) as arena:
            await arena.bot("ada", capacity=4, version="1"), await arena.bot("bob", capacity=4)
            await arena.finish(
                await arena.create("ada", "bob", "gone", rules="dice", pairs=20, dice="common", absent_after=0)
            )
    async with running_arena(location) as arena:
        report, matches = await settled(arena, 1), await arena.finish(1)
        for row in report["leaderboard"]:
            own = [match for match in matches if row["bot"] in match["bots"]]
            adjusted = [match["adjusted_points"][match["bots"].index(row["bot"])] for match in own]
            assert row["adjusted_points"] == pytest.approx(np.mean(adjusted))
        for rate in report["error_rates"]:
            losses = [
                m["loss"] for match in matches for m in match["moves"] if m["bot"] == rate["bot"] and m["wall_ms"]
            ]
            assert (rate["decisions"], rate["blunders"][0]["loss"]) == (len(losses), max(losses))
            assert rate["mean_loss"] == pytest.approx(np.mean(losses), abs=1e-4)
        assert (report["judge"], len(report["error_rates"])) == ("the solved table of dice Nim", 2)
        board = await arena.get("/leaderboard", game="nim", rules="dice", versions=True, anchor="ada@1")
        assert {(row["bot"], row["version"], row["elo"] == 0) for row in board} >= {
            ("ada", "1", True),
            ("gone", None, False),
        }
        assert (await arena.post("/tournaments/1/analyse")).json()["analysed_pairs"] < 60
        assert await settled(arena, 1) == report


@pytest.mark.slow
async def test_a_test_takes_pairs_in_the_schedules_order_and_ends_its_tournament(arena):
    slow = await arena.connect("ada")
    await arena.bot("bob", capacity=2)
    tournament = await arena.create("ada", "bob", pairs=500, test={"h1": 0.3}, move_time=60)
    held = await slow.next("turn")
    await arena.bot("ada")
    await arena.until(tournament, lambda found: found["finished_pairs"] >= LEAD_PAIRS)
    await asyncio.sleep(0.1)
    waiting = await arena.progress(tournament)
    assert (waiting["test"]["pairs"], waiting["finished_pairs"]) == (0, LEAD_PAIRS)
    await slow.answer(held)
    arena.autoplay(slow)
    report = await settled(arena, tournament)
    assert (report["test"]["verdict"], report["test"]["pairs"]) == ("not-better", 9)  # 9 ln 0.7 < ln(1 / 19)
    assert (report["finished_pairs"], [row["matches"] for row in report["leaderboard"]]) == (9, [18, 18])
    matches = await arena.get("/tournaments/1/matches")
    for row in report["timing"]:
        times = [move["wall_ms"] for match in matches for move in match["moves"] if move["bot"] == row["bot"]]
        times = [ms for ms in times if ms is not None]
        expected = len(times), min(times), max(times), np.mean(times)
        assert (row["moves"], row["min_ms"], row["max_ms"], row["mean_ms"]) == pytest.approx(expected, abs=1e-3)
    assert (await verify(arena.services.reader, tournament)).ok
    await arena.post(f"/tournaments/{tournament}/analyse")
    assert (await settled(arena, tournament))["test"] == report["test"]


async def test_a_failing_analysis_says_so_and_stops_no_play(arena, monkeypatch):
    monkeypatch.setattr(analyst.Analyst, "_analyse", lambda *_: 1 / 0)
    await arena.bot("ada"), await arena.bot("bob")
    tournament = await arena.create("ada", "bob", rules="dice", pairs=3)
    assert len(await arena.finish(tournament)) == 6
    async with Remote(arena.url) as remote:
        with pytest.raises(DicecupError, match="ZeroDivisionError"):
            await follow(remote, await remote.tournament(tournament), Observer())


@pytest.mark.slow
async def test_a_test_whose_analysis_fails_is_paused_and_holds_up_nobody(arena, monkeypatch):
    monkeypatch.setattr(analyst.Analyst, "_analyse", lambda *_: 1 / 0)
    await arena.bot("ada"), await arena.bot("bob")
    tested = await arena.create("ada", "bob", rules="dice", pairs=500, test={})
    assert (await arena.until(tested, lambda found: found["status"] == "paused"))["analysis_failed"]
    assert len(await arena.finish(await arena.create("ada", "bob"))) == 2


@pytest.mark.slow
async def test_a_stop_between_a_verdict_and_its_end_still_leaves_one_sample(location, monkeypatch):
    async def never(*_):
        await asyncio.Future()

    with monkeypatch.context() as stuck:
        stuck.setattr(Director, "conclude", never)
        async with running_arena(location) as arena:
            await arena.bot("ada"), await arena.bot("bob")
            await arena.create("ada", "bob", pairs=500, test={"h1": 0.3})
            await arena.until(1, lambda found: found["test"]["verdict"] != "undecided" and found["finished_pairs"] > 9)
    async with running_arena(location) as arena:
        report = await settled(arena, 1)
    assert (report["test"]["pairs"], [row["matches"] for row in report["leaderboard"]]) == (9, [18, 18])


@pytest.mark.slow
async def test_pairs_that_an_earlier_release_kept_past_a_verdict_outlast_a_new_analysis(arena, monkeypatch):
    await arena.bot("ada"), await arena.bot("bob")
    with monkeypatch.context() as earlier:
        earlier.setattr(analyses, "drop_surplus", AsyncMock())
        earlier.setattr(Director, "conclude", AsyncMock())
        await arena.finish(await arena.create("ada", "bob", rules="dice", pairs=20, test={"h1": 0.5}))
        assert (await settled(arena, 1))["test"]["pairs"] < 20
    (await arena.post("/tournaments/1/analyse")).raise_for_status()
    assert (await settled(arena, 1))["finished_pairs"] == 20


async def test_the_ladders_analysis_gives_way():
    backlog = Backlog()
    for tournament in 1, 2, 3, 4:
        backlog.add(tournament, on_ladder=tournament < 3)
    assert [await backlog.take() for _ in range(4)] == [3, 4, 1, 2]
