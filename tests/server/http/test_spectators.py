"""What the API shows to spectators."""

import numpy as np

from tests.support.arena import running_arena


async def test_a_spectator_sees_a_roll_only_once_both_matches_have_played_it(arena):
    ada, bob = await arena.connect("ada"), await arena.connect("bob")
    await arena.create("ada", "bob", game="backgammon", luck=False, move_time=60)

    async def seen():
        return [
            (len(m["moves"]), len(m["boards"]), m["ending"])
            for m in (await arena.get("/tournaments/1/pairs/0"))["matches"]
        ]

    await ada.answer(await ada.next("turn"))
    turn = await bob.next("turn")
    assert await seen() == [(0, 1, None)] * 2
    await bob.answer(turn)
    await bob.send(type="resign", id=(await bob.next("turn"))["id"])
    turn = await ada.next("turn")
    assert await seen() == [(1, 2, None)] * 2
    await ada.answer(turn)
    await bob.next("turn")
    assert await seen() == [(1, 2, "resigned"), (2, 3, None)]
    assert await arena.get("/tournaments/1/live") == [{"pair": 0, "bots": ["ada", "bob"], "rolls": 2}]


async def test_common_dice_show_nowhere_before_the_end(arena):
    ada = await arena.connect("ada")
    await arena.bot("bob")
    await arena.create("ada", "bob", "late", rules="dice", dice="common")
    for _ in range(2):
        await ada.send(type="resign", id=(await ada.next("turn"))["id"])
    await arena.until(1, lambda found: found["analysed_pairs"])
    for path in "matches", "pairs", "pairs/2":
        assert (await arena.http.get(f"/tournaments/1/{path}")).status_code == 409
    assert [forfeit["reason"] for forfeit in await arena.get("/forfeits", bot="ada")] == [None, None]
    assert [rate["blunders"] for rate in await arena.get("/errors", tournament=1)] == [[]]
    await arena.post("/tournaments/1/cancel")
    assert "with roll" in (await arena.get("/forfeits", bot="ada"))[0]["reason"]


async def test_careers_pairs_and_times_agree_with_the_matches(location):
    async with running_arena(location) as arena:
        await arena.bot("ada"), await arena.bot("b/ö?")
        matches = await arena.finish(await arena.create("ada", "gone", "b/ö?", pairs=3, absent_after=0))
        career = await arena.get("/career", bot="b/ö?")
        assert [(r["opponent"], r["matches"], r["wins"], r["points"]) for r in career["records"]] == [
            ("ada", 6, 3, 0),
            ("gone", 6, 6, 6),
        ]
        assert [len(await arena.get("/forfeits", bot=bot, offset=2)) for bot in ("gone", "ada")] == [10, 0]
        duel = [match["match"] for match in matches if "gone" not in match["bots"]]
        assert [m["match"] for m in await arena.get("/tournaments/1/pairs", bot=["ada", "b/ö?"], offset=2)] == duel[:2]
        times = [
            move["wall_ms"] for match in matches for move in match["moves"] if move["bot"] == "ada" and move["wall_ms"]
        ]
        (own,) = (each for each in await arena.get("/timing/distributions", tournament=1) if each["bot"] == "ada")
        assert own["moves"] == np.histogram(times, own["edges_ms"])[0].tolist()
        assert [(row["tournament"], row["game"]) for row in await arena.get("/timing", by="tournament")] == [
            (1, "nim")
        ] * 3


async def test_whatever_a_bot_has_said_of_its_fault_only_the_kind_is_served(arena):
    ada = await arena.connect("ada")
    await arena.bot("bob")
    tournament = await arena.create("ada", "bob")
    await ada.send(type="resign", id=(await ada.next("turn"))["id"], reason="choose() raised KeyError: 's3cret'")
    await ada.send(type="move", id=(await ada.next("turn"))["id"], move="s3cret")
    await arena.finish(tournament)
    routes = [f"/api/v1/tournaments/1/{part}" for part in ("report", "matches", "pairs", "pairs/0")]
    for route in *routes, "/api/v1/forfeits?bot=ada", "/tournaments/1", "/bot?name=ada":
        text = (await arena.http.get(arena.url + route)).text
        assert ("raised KeyError" in text, "was not legal" in text, "s3cret" in text) == (True, True, False), route
