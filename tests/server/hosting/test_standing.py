import asyncio
import contextlib
import os
import shutil
from pathlib import Path

import psutil
import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError
from dicecup_server.hosting import standing
from tests.support.arena import endings, eventually, running_arena
from tests.support.bots import FIRST_PLAY, write_files
from tests.support.classes import zipped
from tests.support.commands import is_gone
from tests.support.outside import missing
from tests.support.standing import rated, send_upload, standing_arena, versions_of

pytestmark = pytest.mark.slow

NOTES_ITSELF = "import os, pathlib\npathlib.Path(f'{os.getpid()}.pid').touch()\n" + FIRST_PLAY


def loaded():
    pids = (int(path.stem) for path in Path().glob("*.pid"))
    found = []
    for pid in pids:
        with contextlib.suppress(psutil.NoSuchProcess):
            found.append(psutil.Process(pid))
    return [process for process in found if not is_gone(process)]


async def create(arena, *bots, **settings):
    body = {"bots": bots, "settings": {"game": "nim", "pairs": 1, "move_time": 60} | settings}
    return (await arena.post("/tournaments", body)).raise_for_status().json()["tournament"]


async def test_house_bots_start_when_needed_and_never_outnumber_the_cores(monkeypatch):
    monkeypatch.setattr(standing, "usable_cores", lambda: [min(os.sched_getaffinity(0))] * 2)
    write_files({"noting.py": NOTES_ITSELF})
    async with standing_arena(*(f"noting.py:name={name}" for name in "abc")) as arena:
        await eventually(lambda: not loaded())
        finishing, most = asyncio.create_task(arena.finish(await create(arena, *"abc"))), 0
        while not finishing.done():
            most = max(most, len(loaded()))
            await asyncio.sleep(0.01)
        assert endings(await finishing) == ["played"] * 6
        assert most == 2
        arena.parts.hosting.host._idle_seconds = 0
        await eventually(lambda: not loaded())


async def test_a_house_bot_that_dies_is_started_again():
    dies_once = (
        "import os\ndef choose(turn):\n    if not os.path.exists('died'):\n        os.mkdir('died'), os._exit(9)\n"
    )
    write_files({"frail.py": dies_once + "    return turn.legal[0]\n"})
    async with standing_arena("frail.py") as arena:
        await arena.bot("ada")
        assert endings(await arena.finish(await create(arena, "frail", "ada", pairs=2))) == [
            "resigned",
            *["played"] * 3,
        ]


async def test_a_house_bot_that_is_stopped_in_mid_turn_is_not_blamed_and_plays_on(caplog):
    sticks_once = "import os, time\ndef choose(turn):\n    if not os.path.exists('stuck'):\n"
    write_files({"slow.py": sticks_once + "        os.mkdir('stuck'), time.sleep(600)\n    return turn.legal[0]\n"})
    async with standing_arena("slow.py") as arena:
        await arena.bot("ada")
        await create(arena, "slow", "ada")
        await eventually(Path("stuck").exists)
        await arena.post("/tournaments/1/cancel")
        assert endings(await arena.finish(await create(arena, "slow", "ada"))) == ["played"] * 2
    assert "failed a turn" not in caplog.text


async def test_bots_from_outside_do_not_wait_for_the_hosted_ones(monkeypatch):
    monkeypatch.setattr(standing, "usable_cores", lambda: [0])
    async with standing_arena("random", "random:name=other") as arena:
        stuck = await arena.connect("stuck")
        await create(arena, "stuck", "random")
        await stuck.next("turn", seconds=60)
        await arena.bot("ada"), await arena.bot("bob")
        waiting = await create(arena, "other", "ada")
        await arena.finish(await create(arena, "ada", "bob"))
        assert (await arena.progress(waiting))["finished_pairs"] == 0
        await arena.post("/tournaments/1/cancel")
        await arena.finish(waiting)
        for route in "/bots", "/bots/revoke":
            assert "house bot" in (await arena.post(route, {"name": "random"})).json()["detail"]


async def test_a_house_bot_cannot_take_a_registered_name_or_fail_to_load():
    async with running_arena("arena.db") as arena:
        await arena.token("random")
    write_files({"broken.py": "1 / 0"})
    for house, cause in [(["random"], "registered bot"), (["mcts", "mcts"], "Two house"), (["broken.py"], "ZeroDiv")]:
        with pytest.raises(DicecupError, match=cause):
            async with standing_arena(*house):
                pass


async def test_a_house_bot_that_is_edited_plays_on_as_it_was():
    write_files({"mine.py": FIRST_PLAY})
    async with standing_arena("mine.py") as arena:
        await arena.bot("ada")
        write_files({"mine.py": "def choose(turn): 1 / 0"})
        assert endings(await arena.finish(await create(arena, "mine", "ada"))) == ["played"] * 2


async def test_a_bot_keeps_the_rating_that_it_had_under_its_former_fingerprint_until_it_changes():
    write_files({"mine.py": FIRST_PLAY + "open('w.bin').read()\ndef save(): open('w.bin', 'w')", "w.bin": "1"})
    former = parse_bot("mine.py").built().former_fingerprint
    async with standing_arena("random") as arena:
        await arena.bot("mine", fingerprint=former)
        await arena.post("/ladder/start", {"game": "nim", "pairs": 1, "luck": False})
        await eventually(lambda: rated(arena))
        await arena.post("/ladder/stop")
        await arena.post("/bots/revoke", {"name": "mine"})
    for versions, weights in (1, "1"), (2, "changed"):
        write_files({"w.bin": weights})
        async with standing_arena("random", "mine.py") as arena:
            await arena.post("/ladder/start", {"game": "nim", "pairs": 1, "luck": False})

            async def has_played(now=arena.parts.lobby.program("mine").fingerprint):  # noqa: B008
                return (await rated(arena))["mine"]["fingerprint"] == now

            await eventually(has_played)
            board = (await arena.get("/ladder", versions=True))["leaderboard"]
            assert [row["bot"] for row in board].count("mine") == versions


async def test_hosted_bots_play_on_while_an_upload_builds():
    shutil.which("bwrap") or missing("bubblewrap")
    async with standing_arena("random", "random:name=other", uploads=True) as arena:
        await send_upload(arena, "slow", zipped({"dicecup.toml": "build = 'sleep 100'\ncommand = 'true'"}), "bot.zip")
        await eventually(lambda: "sleep" in names_of_children())
        assert endings(await arena.finish(await create(arena, "random", "other"))) == ["played"] * 2
        assert (await versions_of(arena, "slow"))[0]["status"] == "waiting"


def names_of_children():
    with contextlib.suppress(psutil.Error):
        return [child.name() for child in psutil.Process().children(recursive=True)]
    return []
