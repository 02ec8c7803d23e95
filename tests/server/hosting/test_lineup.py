import asyncio
import io
import shutil
import zipfile

import pytest

from dicecup_server.records import limits
from tests.support.arena import eventually
from tests.support.bots import FIRST_PLAY
from tests.support.outside import missing
from tests.support.standing import as_owner, is_present, rated, send_upload, standing_arena, upload, versions_of

pytestmark = pytest.mark.slow

LAST_PLAY = "def choose(turn): return turn.legal[-1]"
ONLY_PASSES_THE_CHECK = "def choose(turn): return turn.legal[0] if turn.match == 'check' else 'my secret'"
LADDER = {"game": "nim", "rules": "take", "pairs": 2, "rest": 1000, "luck": False, "move_time": 30}


@pytest.fixture(autouse=True)
def bubblewrap():
    return shutil.which("bwrap") or missing("Bubblewrap")


def versions_in(matches):
    return {version for match in matches for version in match["versions"] if version}


async def until_rated(arena, version):
    async def row():
        found = (await rated(arena)).get("ada")
        return found and found["version"] == version and not found["provisional"] and found

    return await eventually(row)


async def test_a_tournament_keeps_the_version_that_it_began_with_through_uploads_and_restarts(location, monkeypatch):
    monkeypatch.setattr(limits, "UPLOADS_KEPT", 1)
    async with standing_arena(location=location, uploads=True) as arena:
        await arena.create("ada", "bob", pairs=2, format="knockout", absent_after=600)  # before its first upload
        await upload(arena, "ada", FIRST_PLAY)
        await arena.create("ada", "bob", pairs=2, absent_after=600)
        await upload(arena, "ada", LAST_PLAY)
        tokens = arena.tokens
    async with standing_arena(location=location, uploads=True) as arena:
        arena.tokens = tokens
        await arena.create("ada", "bob", absent_after=600)
        (await as_owner(arena, "ada", "withdraw")).raise_for_status()
        assert [(each["plays_in"], each["chosen"]) for each in await versions_of(arena, "ada")] == [
            (["tournament 3"], False),
            (["tournament 1", "tournament 2"], False),
        ]
        await arena.bot("bob")
        played = [await arena.finish(number) for number in (1, 2, 3)]
        assert [*map(versions_in, played)] == [{"v1"}, {"v1"}, {"v2"}]
        assert {match["ending"] for matches in played for match in matches} == {"played"}
        await arena.post("/tournaments/2/extend", {"pairs": 1})
        assert versions_in(await arena.finish(2)) == {"v1"}
        assert not any(each["playing"] for each in await versions_of(arena, "ada"))


async def test_a_version_that_keeps_forfeiting_is_benched_and_the_last_good_one_returns():
    async with standing_arena(uploads=True) as arena:
        await arena.bot("bob")
        await arena.post("/ladder/start", LADDER)
        await upload(arena, "ada", FIRST_PLAY)
        await until_rated(arena, "v1")
        assert (await upload(arena, "ada", ONLY_PASSES_THE_CHECK))["status"] == "passed"

        async def benched():
            versions = await versions_of(arena, "ada")
            return versions[0]["status"] == "benched" and versions

        bad, good = await eventually(benched)
        assert (bad["playing"], good["playing"]) == (False, True)
        assert bad["reason"].startswith("It forfeited 10 matches in a row. Its move was illegal: 'my secret'")
        await until_rated(arena, "v1")
        rows = (await arena.get("/ladder", versions=True))["leaderboard"]
        assert 10 <= next(row["matches"] for row in rows if row["version"] == "v2") <= 16


async def test_one_program_has_one_rating_and_its_owner_can_go_back_or_withdraw(location):
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("again/bot.py", FIRST_PLAY)
    async with standing_arena(location=location, uploads=True) as arena:
        await arena.bot("bob")
        await arena.post("/ladder/start", LADDER | {"pairs": 30})
        await upload(arena, "ada", FIRST_PLAY)
        await until_rated(arena, "v1")
        await upload(arena, "ada", LAST_PLAY)
        await until_rated(arena, "v2")
        assert (await upload(arena, "ada", zipped.getvalue(), file="again.zip"))["same_as"] == 1
        assert (await until_rated(arena, "v1"))["matches"] > 60
        (await as_owner(arena, "ada", "2/use")).raise_for_status()
        await until_rated(arena, "v2")
        rows = (await arena.get("/ladder", versions=True))["leaderboard"]
        assert sorted(row["version"] for row in rows if row["bot"] == "ada") == ["v1", "v2"]
        assert (await as_owner(arena, "ada", "9/use")).status_code == 404

        await as_owner(arena, "ada", "withdraw")
        assert ((await rated(arena))["ada"]["withdrawn"], await is_present(arena, "ada")) == (True, False)
        assert "none to withdraw" in (await as_owner(arena, "ada", "withdraw")).json()["detail"]


async def test_an_upload_for_another_game_replaces_nothing():
    async with standing_arena(uploads=True) as arena:
        await arena.post("/ladder/start", LADDER | {"game": "backgammon", "rules": None})
        await upload(arena, "ada", FIRST_PLAY, game="backgammon")
        await upload(arena, "ada", LAST_PLAY, game="nim")
        for_nim, for_backgammon = await versions_of(arena, "ada")
        assert (for_nim["playing"], for_backgammon["plays_in"], await is_present(arena, "ada")) == (
            False,
            ["the ladder"],
            True,
        )
        assert for_nim["summary"] == (
            "It is ready for the next tournament of nim; the ladder plays backgammon. "
            "Also entered: version 1 for backgammon."
        )
        await arena.post("/ladder/stop")
        await arena.bot("bob", version="on its own machine")
        for game, version in ("nim", "v2"), ("backgammon", "v1"):
            matches = await arena.finish(await arena.create("ada", "bob", game=game, luck=False))
            assert matches[0]["versions"] == [version, "on its own machine"]


async def test_a_season_closes_on_time_and_places_what_came_before():
    async with standing_arena(uploads=True) as arena:
        await arena.post("/ladder/start", LADDER | {"season": "Spring", "pairs": 30})
        (
            await upload(arena, "ada", FIRST_PLAY),
            await upload(arena, "bob", LAST_PLAY),
            await upload(arena, "bob", FIRST_PLAY),
        )
        await arena.post("/ladder/start", LADDER | {"closes": "2020-01-01T12:00:00+01:00", "rest": 0, "pairs": 30})
        await arena.bot("late")
        refusals = await as_owner(arena, "bob", "1/use"), await send_upload(arena, "ada", LAST_PLAY)
        assert {each.json()["detail"][:38] for each in refusals} == {"Entries closed at 2020-01-01 11:00 UTC"}

        async def final():
            ladder = await arena.get("/ladder")
            return ladder["now"]["note"] == "The standings are final." and not ladder["now"]["playing"] and ladder

        ladder = await eventually(final)
        await asyncio.sleep(0.5)
        rows = await rated(arena)
        assert {(bot, row["version"], row["provisional"]) for bot, row in rows.items()} == {
            ("ada", "v1", False),
            ("bob", "v2", False),
        }
        assert (ladder["closed"], ladder["settings"]["season"]) == (True, "Spring")

        await arena.post("/ladder/start", LADDER | {"rules": "dice"})
        assert "Entries closed" in (await as_owner(arena, "bob", "1/use")).json()["detail"]
        await arena.post("/ladder/start", LADDER | {"season": "Autumn"})
        assert (await upload(arena, "ada", LAST_PLAY))["plays_in"] == ["the ladder"]
        assert await rated(arena, season="spring") == rows
        assert (await arena.get("/ladder"))["seasons"] == ["Spring", "Autumn"]
