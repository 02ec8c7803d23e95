import pytest

from dicecup_server.records import limits
from tests.support.arena import eventually
from tests.support.standing import standing_arena

pytestmark = pytest.mark.slow

NIM = {"bot": "random", "game": "nim", "rules": "take"}


async def until(arena, match, key):
    async def look():
        found = await arena.get(f"/guests/{match}")
        return found[key] and found

    return await eventually(look)


async def start(arena):
    return await until(arena, (await arena.http.post("/guests", json=NIM)).raise_for_status().json()["id"], "turn")


async def test_a_slip_costs_nothing_the_seed_is_secret_until_the_end_and_nothing_is_stored():
    async with standing_arena("random", guests=True) as arena:
        found = await start(arena)
        path, turn = f"/guests/{found['id']}", found["turn"]
        assert found["seed"] is None
        assert (
            "not a legal play"
            in (await arena.http.post(f"{path}/move", json={"turn": turn["id"], "move": "99->0"})).text
        )
        assert (
            await arena.http.post(f"{path}/move", json={"turn": 99, "move": turn["legal"][0]["move"]})
        ).status_code == 409
        assert await arena.get(path) == found
        await arena.http.post(f"{path}/resign")
        ended = await until(arena, found["id"], "seed")
        assert (ended["matches"][0]["winner"], ended["matches"][0]["ending"]) == ("random", "resigned")
        assert await arena.get("/tournaments") == await arena.get("/leaderboard", game="nim", rules="take") == []


async def test_guests_are_limited_in_number_and_an_idle_one_makes_room_or_runs_out_of_time(monkeypatch):
    monkeypatch.setattr(limits, "GUESTS", 2)
    async with standing_arena("random", guests=True) as arena:
        first, second = await start(arena), await start(arena)
        assert (await arena.http.post("/guests", json=NIM)).status_code == 429
        monkeypatch.setattr(limits, "GUEST_IDLE_SECONDS", 0)
        monkeypatch.setattr(limits, "GUEST_MOVE_SECONDS", 0.01)
        third = (await arena.http.post("/guests", json=NIM)).json()
        assert [(await arena.get(f"/guests/{each['id']}"))["live"] for each in (first, second)] == [False, True]
        assert (await until(arena, third["id"], "seed"))["matches"][0]["ending"] == "timeout"


async def test_there_are_no_guests_without_the_option(arena):
    assert "--guests" in (await arena.http.post("/guests", json=NIM)).json()["detail"]


async def test_a_page_of_another_site_can_change_nothing(arena):
    """These are the headers that a browser adds, over HTTPS and over plain HTTP."""
    for headers in {"Sec-Fetch-Site": "cross-site"}, {"Origin": "http://other.test", "Content-Type": "text/plain"}:
        for path in "/guests", "/uploads?file=bot.py", "/ladder/stop":
            assert (await arena.http.post(path, content="{}", headers=headers)).status_code == 403
