import asyncio
import io
import shutil
import zipfile
from pathlib import Path

import pytest

from dicecup_protocol import DicecupError
from dicecup_runner.processes import sandbox
from dicecup_server.records import limits
from tests.support.arena import eventually
from tests.support.bots import FIRST_PLAY
from tests.support.outside import missing
from tests.support.standing import bearing, send_upload, standing_arena, upload, versions_of

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def bubblewrap():
    return shutil.which("bwrap") or missing("Bubblewrap")


async def played(arena, **settings):
    return await arena.finish(await arena.create("ada", "bob", move_time=60, **settings))


async def test_a_failed_upload_leaves_the_last_good_one_playing_even_after_a_restart(location, tmp_path):
    async with standing_arena(location=location, uploads=True) as arena:
        await arena.bot("bob")
        assert (await upload(arena, "ada", "print('hello\\0')\n" + FIRST_PLAY))["log"] == "hello\n"
        assert (await played(arena))[0]["versions"] == ["v1", None]
        with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
            archive.writestr("mine/bot.py", "from helper import choose")
            archive.writestr("mine/helper.py", "def choose(turn): return turn.legal[-1]")
        assert (await upload(arena, "ada", zipped.getvalue(), file="mine.zip"))["status"] == "passed"
        failed, tokens = await upload(arena, "ada", "def choose(turn): return 'nonsense'"), arena.tokens
        assert "'nonsense' is not a legal play" in failed["reason"]
    shutil.rmtree(tmp_path / ".cache")
    async with standing_arena(location=location, uploads=True) as arena:
        arena.tokens = tokens
        await arena.bot("bob")
        assert (await played(arena, absent_after=0))[0]["versions"] == ["v2", None]
        assert [(each["version"], each["playing"]) for each in await versions_of(arena, "ada")] == [
            (3, False),
            (2, True),
            (1, False),
        ]
        board = await arena.get("/leaderboard", game="nim", versions=True)
        assert {row["version"]: row["matches"] for row in board if row["bot"] == "ada"} == {"v1": 2, "v2": 2}
        assert (await arena.http.get("/uploads/2/code", headers=bearing(tokens["ada"]))).content == zipped.getvalue()


async def test_it_runs_in_the_sandbox_and_only_its_owner_reads_its_code_log_and_faults(tmp_path):
    code = f"""
import os
print("sees the database:", os.path.exists({str(tmp_path / "arena.db")!r}))
def choose(turn):
    if turn.rules == "take":
        raise ValueError("my secret")
    return turn.legal[0]
"""
    async with standing_arena(uploads=True) as arena:
        await arena.bot("bob")
        assert (await upload(arena, "ada", code))["log"] == "sees the database: False\n"
        matches = await played(arena, rules="take")
        assert [match["ending"] for match in matches] == ["resigned"] * 2
        assert "my secret" not in str(
            [matches, await arena.get("/tournaments/1/report"), await arena.get("/forfeits", bot="ada")]
        )

        async def fault():
            return (await versions_of(arena, "ada"))[0]["reason"]

        assert "my secret" in await eventually(fault)
        assert await versions_of(arena, "bob") == []
        assert (await arena.http.get("/uploads/1/code", headers=bearing(arena.tokens["bob"]))).status_code == 404
        for headers in {}, bearing("the-admin-token"):
            assert (await arena.http.get("/uploads/1/code", headers=headers)).status_code == 401

        await arena.post("/bots/revoke", {"name": "ada"})
        assert [bot["connections"] for bot in await arena.get("/bots") if bot["name"] == "ada"] == [0]
        arena.tokens["ada"] = (await arena.post("/bots/rotate", {"name": "ada"})).json()["token"]
        assert (await played(arena, absent_after=0))[0]["ending"] == "played"


async def test_a_new_token_keeps_an_owners_uploads_and_a_new_owner_gets_nothing_of_them(location):
    async def code(token):
        return (await arena.http.get("/uploads/1/code", headers=bearing(token))).status_code

    async with standing_arena(location=location, uploads=True) as arena:
        await arena.bot("bob")
        await upload(arena, "ada", FIRST_PLAY + "print('my secret')")
        lost, connected = arena.tokens["ada"], await arena.connect("ada")
        arena.tokens["ada"] = (await arena.post("/bots/rotate", {"name": "ada"})).json()["token"]
        assert (await code(lost), await code(arena.tokens["ada"]), await connected.close_code()) == (401, 200, 1008)
        assert (await played(arena, absent_after=0))[0]["ending"] == "played"

        await send_upload(arena, "ada", FIRST_PLAY + "import time; time.sleep(1)")  # it is being checked meanwhile
        await arena.post("/bots/revoke", {"name": "ada"})
        del arena.tokens["ada"]
        assert (await code(await arena.token("ada")), await versions_of(arena, "ada")) == (404, [])
        await eventually(lambda: not [*Path(".cache/dicecup/uploads").glob("*/*")])
        assert (await upload(arena, "ada", "nonsense"))["version"] == 3
        assert (await played(arena, absent_after=0))[0]["ending"] == "absent"
        tokens = arena.tokens
    async with standing_arena(location=location, uploads=True) as arena:
        arena.tokens = tokens
        assert [each["version"] for each in await versions_of(arena, "ada")] == [3]
        assert not arena.parts.lobby.connections("ada")


async def test_a_stray_line_that_is_taken_for_a_move_is_shown_only_to_its_owner():
    script = """
import json, sys
print("ready")
for line in sys.stdin:
    turn = json.loads(line)
    print("my secret" if turn["rules"] == "take" else turn["legal"][0]["move"])
"""
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("dicecup.toml", 'command = "python3 stray.py"')
        archive.writestr("stray.py", script)
    async with standing_arena(uploads=True) as arena:
        await arena.bot("bob")
        assert (await upload(arena, "ada", zipped.getvalue(), file="bot.zip"))["status"] == "passed"
        matches = await played(arena, rules="take")
        assert [match["ending"] for match in matches] == ["illegal_move"] * 2
        assert "my secret" not in str(matches)

        async def fault():
            return (await versions_of(arena, "ada"))[0]["reason"]

        assert "my secret" in await eventually(fault)


async def test_sizes_rates_and_disk_have_limits(monkeypatch):
    for name, value in {"UPLOADS_AN_HOUR": 3, "UPLOADS_KEPT": 2, "ALL_UPLOADS_BYTES": 1000}.items():
        monkeypatch.setattr(limits, name, value)
    async with standing_arena(uploads=True) as arena:
        for code, options, cause in [
            (bytes(limits.UPLOAD_BYTES + 1), {}, "at most 8,388,608 bytes"),
            (bytes(1001), {}, "is full"),
            (b"", {}, "is empty"),
            (b"x", {"file": "../bot.py"}, "plain name"),
            (b"x", {"game": "chess"}, "no game called"),
        ]:
            assert cause in (await send_upload(arena, "ada", code, **options)).json()["detail"]
        for _ in range(3):
            assert "no bot in it" in (await upload(arena, "ada", "words", file="essay.txt"))["reason"]
        assert (await send_upload(arena, "ada", FIRST_PLAY)).status_code == 429
        assert [each["has_code"] for each in await versions_of(arena, "ada")] == [True, True, False]


async def test_what_is_read_outside_the_sandbox_cannot_hold_the_arena_up():
    async with standing_arena(uploads=True) as arena:
        manifest = await upload(arena, "ada", "a." * 5000 + "a = 1", file="dicecup.toml")
        assert manifest["reason"] == "dicecup.toml may have at most 10,000 bytes."
        assert (await upload(arena, "ada", "\n" * 2_000_000 + "?", file="Bot.java"))["status"] == "failed"


async def test_there_are_no_uploads_without_the_option_or_without_the_sandbox(arena, monkeypatch, tmp_path):
    assert "serve --uploads" in (await send_upload(arena, "ada", FIRST_PLAY)).json()["detail"]
    sandbox._takes_sizes.cache_clear()
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    with pytest.raises(DicecupError, match="needs bubblewrap"):
        async with standing_arena(location="other.db", uploads=True):
            await asyncio.sleep(0)
