import json

import pytest

from tests.support.arena import eventually, running_arena
from tests.support.standing import rated

RUDE = "rude (and) \\1"


@pytest.mark.slow
async def test_a_new_name_is_everywhere_and_the_bot_plays_on(location):
    async with running_arena(location) as arena:
        rude = await arena.connect(RUDE)
        await arena.bot("bob")
        await arena.create(RUDE, "bob")
        await rude.send(type="resign", id=(await rude.next("turn"))["id"])
        arena.autoplay(rude)
        await arena.finish(1)
        await arena.finish(await arena.create("gone", RUDE, "lost", absent_after=0))
        await arena.post("/ladder/start", {"game": "nim", "pairs": 1, "luck": False, "anchor": RUDE, "rest": 0})
        await eventually(lambda: rated(arena))
        running = await arena.create(RUDE, "bob", pairs=40)

        for old, new, status in (
            (RUDE, "bob", 409),
            ("nobody", "x", 404),
            (RUDE, "polite\\1", 204),
            ("gone", "away", 204),
        ):
            assert (await arena.post("/bots/rename", {"name": old, "new_name": new})).status_code == status
        assert {match["ending"] for match in await arena.finish(running)} == {"played"}
        matches = (await rated(arena))["polite\\1"]["matches"]

        async def has_played_on():
            return (await rated(arena))["polite\\1"]["matches"] > matches

        await eventually(has_played_on)
        paths = (
            "/bots",
            "/ladder",
            *(f"/tournaments/{n}/{what}" for n in (1, 2, running) for what in ("report", "matches")),
        )
        everything = json.dumps([await arena.get(path) for path in paths])
        assert ("rude" in everything, "gone" in everything) == (False, False)
        assert "away and lost did not connect" in everything
        assert (await arena.finish(1))[0]["reason"].startswith("polite\\1 forfeited in")
