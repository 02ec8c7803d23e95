import numpy as np
import pytest

from dicecup_protocol import DicecupError
from dicecup_server.analysis import analyst
from dicecup_server.analysis.backlog import Backlog
from dicecup_server.client.remote import Remote
from dicecup_server.studies.following import Observer, follow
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


async def test_a_test_takes_pairs_in_the_schedules_order_and_ends_its_tournament(arena):
    slow = await arena.connect("ada")
    await arena.bot("bob", capacity=2)
    tournament = await arena.create("ada", "bob", pairs=500, test={"h1": 0.3}, move_time=60)
    held = await slow.next("turn")
    await arena.bot("ada")
    waiting = await arena.until(tournament, lambda found: found["finished_pairs"] > 20)
    assert waiting["test"]["pairs"] == 0
    await slow.answer(held)
    arena.autoplay(slow)
    report = await settled(arena, tournament)
    assert (report["test"]["verdict"], report["test"]["pairs"]) == ("not-better", 9)  # 9 ln 0.7 < ln(1 / 19)
    assert report["finished_pairs"] < 500
    assert (await verify(arena.services.reader, tournament)).ok
    assert (await arena.post(f"/tournaments/{tournament}/analyse")).status_code == 409


async def test_a_failing_analysis_says_so_and_stops_no_play(arena, monkeypatch):
    monkeypatch.setattr(analyst.Analyst, "_analyse", lambda *_: 1 / 0)
    await arena.bot("ada"), await arena.bot("bob")
    tournament = await arena.create("ada", "bob", rules="dice", pairs=3)
    assert len(await arena.finish(tournament)) == 6
    async with Remote(arena.url) as remote:
        with pytest.raises(DicecupError, match="ZeroDivisionError"):
            await follow(remote, await remote.tournament(tournament), Observer())
