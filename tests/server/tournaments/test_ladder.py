import asyncio
import itertools
from collections import Counter
from functools import partial

import pytest

from dicecup_server.store import ladders
from dicecup_server.tournaments import ladder as keeper
from dicecup_server.verify.tournament import verify
from tests.support.arena import endings, eventually, running_arena
from tests.support.standing import rated

pytestmark = pytest.mark.slow

NIM = {"game": "nim", "rules": "take", "pairs": 10, "move_time": 30, "rest": 3600}


async def settled(arena, *names):
    async def look():
        ladder = await arena.get("/ladder")
        placed = {row["bot"] for row in ladder["leaderboard"] if not row["provisional"]}
        return placed >= set(names) and "rests" in (ladder["now"]["note"] or "") and ladder

    return await eventually(look)


async def test_it_rates_what_was_played_survives_a_restart_and_places_a_new_version(location):
    async with running_arena(location) as arena:
        await arena.bot("ada", version="1"), await arena.bot("bob"), await arena.token("away")
        (await arena.post("/ladder/start", NIM | {"anchor": "bob"})).raise_for_status()
        before, tokens, wins = await settled(arena, "ada", "bob"), arena.tokens, Counter()
        for each in before["latest"]:
            assert (await verify(arena.services.reader, each["tournament"])).ok
            wins.update(match["winner"] for match in await arena.finish(each["tournament"]))
        assert {row["bot"]: row["wins"] for row in before["leaderboard"]} == wins
        assert len({(await arena.progress(each["tournament"]))["seed"] for each in before["latest"]}) == 3
        assert await arena.get("/tournaments") == await arena.get("/leaderboard", game="nim", rules="take") == []
    async with running_arena(location) as arena:
        arena.tokens = tokens
        assert (await arena.get("/ladder"))["leaderboard"] == before["leaderboard"]
        await arena.bot("ada", version="2"), await arena.bot("bob")
        await eventually(lambda: has_matches(arena, 120))
        versions = (await arena.get("/ladder", versions=True, history=True))["leaderboard"]
        assert sorted((row["bot"], row["version"] or "", len(row["history"])) for row in versions) == [
            ("ada", "1", 3),
            ("ada", "2", 3),
            ("bob", "", 6),
        ]
        assert (await rated(arena))["ada"]["version"] == "2"
        assert (await rated(arena))["bob"]["elo"] == 0


async def has_matches(arena, count):
    return (await arena.get("/ladder"))["matches"] >= count


async def test_a_bot_that_goes_away_loses_only_the_pair_that_it_was_in(arena, monkeypatch):
    monkeypatch.setattr(keeper, "Settings", partial(keeper.Settings, grace=0.1))
    ada = await arena.connect("ada")
    await arena.bot("bob")
    await arena.post("/ladder/start", NIM)
    await ada.next("turn")
    await arena.post("/bots/revoke", {"name": "ada"})
    await arena.until(1, lambda found: found["status"] == "cancelled")
    assert endings(await arena.get("/tournaments/1/matches")) == ["disconnected"] * 2
    assert "two bots" in (await arena.get("/ladder"))["now"]["note"]


async def test_replicas_of_different_versions_do_not_keep_it_from_resting(arena):
    await arena.bot("ada", version="1"), await arena.bot("ada", version="2"), await arena.bot("bob")
    await arena.post("/ladder/start", NIM | {"pairs": 30})
    assert (await settled(arena, "bob"))["matches"] <= 180


async def test_it_gives_way_to_a_tournament_unless_that_is_paused(arena):
    slow = await arena.connect("slow", games=["backgammon"])
    await arena.bot("other", games=["backgammon"])
    await arena.create("slow", "other", game="backgammon", move_time=300, luck=False)
    await slow.next("turn")
    await arena.bot("ada"), await arena.bot("bob")
    await arena.post("/ladder/start", NIM)
    await asyncio.sleep(0.3)
    ladder = await arena.get("/ladder")
    assert (ladder["now"]["note"], ladder["now"]["playing"], ladder["matches"]) == (
        "It gives way to tournament 1.",
        [],
        0,
    )
    await arena.post("/tournaments/1/pause")
    await eventually(lambda: rated(arena))
    for refused in await arena.post("/tournaments/2/extend", {"pairs": 1}), await arena.delete("/tournaments/2"):
        assert "the ladder's own" in refused.json()["detail"]
    assert not (await arena.post("/ladder/stop")).json()["running"]


async def test_settings_that_cannot_be_honoured_are_refused(arena):
    for settings, cause in [
        ({"pairs": 0}, "from 1 to 100"),
        ({"anchor": "nobody"}, "neither a house bot"),
        ({"rest": -1}, "The rest"),
        ({"move_time": 0}, "move time"),
        ({"game": "chess"}, "no game called"),
    ]:
        assert cause in (await arena.post("/ladder/start", settings)).json()["detail"]
    assert "no such ladder" in (await arena.http.get("/ladder")).json()["detail"]


@pytest.mark.parametrize("rated", [0, 1])
async def test_any_arena_mends_ratings_that_a_kill_has_left_behind(location, rated, monkeypatch):
    store_ratings, calls = ladders.store_ratings, itertools.count()

    async def killed_in_between(*arguments):
        if next(calls) < rated:
            await store_ratings(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(ladders, "store_ratings", killed_in_between)
        async with running_arena(location) as arena:
            await arena.bot("ada"), await arena.bot("bob")
            await arena.post("/ladder/start", NIM)
            await eventually(lambda: "rests" in (arena.parts.ladder.state().note or ""))
            assert (await arena.post("/ladder/stop")).json()["matches"] < 60
    async with running_arena(location) as arena:
        mended = await arena.get("/ladder", game="nim", rules=NIM["rules"])
        assert [row["matches"] for row in mended["leaderboard"]] == [60, 60]
