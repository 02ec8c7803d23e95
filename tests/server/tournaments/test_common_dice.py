"""On common dice no process meets the same rolls twice, whoever runs it."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.bots import FIRST_PLAY, playing, write_files
from tests.support.cluster import Cluster
from tests.support.commands import json_of, lines_of
from tests.support.outside import missing
from tests.support.standing import standing_arena, upload

# It fails if it knows a match's first turn from another pair. Each round has a start of its own.
REMEMBERS = """
starts, matches = {}, set()
def choose(turn):
    if turn.match not in matches and turn.position in STARTS:
        assert starts.setdefault(turn.position, turn.match) == turn.match, "seen before"
    matches.add(turn.match)
    return turn.legal[0]
""".replace("STARTS", repr(STARTS := ["1-20", "5-14", "9-10"]))
EDITS_ITSELF = """
def choose(turn):
    if "scratch" not in __file__:
        print("(", file=open(__file__, "a"), flush=True)
    return turn.legal[0]
"""
COMMON = {"rules": "dice", "dice": "common", "pairs": 3, "positions": STARTS, "move_time": 60}
OPTIONS = "--game", "nim", "--rules", "dice", "--pairs", 3, "--positions", "starts.txt", "--move-time", 60


@pytest.fixture(autouse=True)
def files():
    write_files({"remembers.py": REMEMBERS, "starts.txt": "\n".join(STARTS)})


def endings(db="dicecup.db"):
    return [match["ending"] for match in lines_of("export", 1, "--db", db)]


@pytest.mark.slow
async def test_a_bot_that_connects_is_started_afresh(arena):
    for name in "bob", "cy":
        await arena.bot(name)
    async with playing(arena.url, await arena.token("ada"), "remembers.py"):
        matches = await arena.finish(await arena.create("ada", "bob", "cy", **COMMON, grace=0))
    assert [match["ending"] for match in matches] == ["played"] * 18


@pytest.mark.slow
async def test_one_that_cannot_be_told_to_is_left_alone_and_the_test_can_tell(arena, monkeypatch):
    monkeypatch.setattr("dicecup_runner.description.bot.OutsideBot.may_remember", False)
    for name in "bob", "cy":
        await arena.bot(name)
    async with playing(arena.url, await arena.token("ada"), "remembers.py"):
        matches = await arena.finish(await arena.create("ada", "bob", "cy", **COMMON))
    assert [match["ending"] for match in matches].count("resigned") == 3


async def test_a_replica_that_has_seen_the_dice_starts_afresh_to_take_over(arena):
    used = await arena.connect("ada", features=["restart"])
    await arena.bot("bob")
    arena.autoplay(used)
    tournament = await arena.create("ada", "bob", "cy", format="gauntlet", dice="common", grace=0, move_time=60)
    await arena.until(tournament, lambda found: found["finished_pairs"])
    doomed = await arena.connect("ada", features=["restart"])
    await arena.bot("cy")
    await doomed.next("turn")
    await doomed.socket.close()
    assert await used.close_code() == 1012
    await arena.bot("ada", features=["restart"])
    assert [match["ending"] for match in await arena.finish(tournament)] == ["played"] * 4


@pytest.mark.slow
def test_a_bot_that_is_edited_meanwhile_starts_afresh_as_it_was():
    write_files({"edited.py": EDITS_ITSELF})
    json_of("play", "edited.py:workers=1", "random", "random", "--dice", "common", *OPTIONS)
    assert Path("edited.py").read_text() != EDITS_ITSELF
    assert endings() == ["played"] * 18


@pytest.mark.slow
def test_in_a_round_robin_of_play():
    json_of("play", "remembers.py", "remembers.py", "remembers.py", "random", "--dice", "common", *OPTIONS)
    assert endings() == ["played"] * 36


@pytest.mark.slow
def test_equal_settings_get_equal_results_in_a_sweep_here_and_on_a_cluster():
    write_files({"knob.py": FIRST_PLAY + "def setup(unused): pass"})
    sweep = "sweep", "knob.py:unused=1/2/3", "--against", "remembers.py", *OPTIONS, "--seed", "one"
    with closing(Cluster()) as cluster:
        cluster.add_worker("--no-nanny")
        rows = [*json_of(*sweep), *json_of(*sweep, "--cluster", cluster.address, "--db", "cluster.db")]
    assert len({row["wins"] for row in rows}) == 1
    assert endings() == endings("cluster.db") == ["played"] * 18


@pytest.mark.slow
async def test_an_upload_is_started_afresh():
    shutil.which("bwrap") or missing("bubblewrap")
    async with standing_arena("random:name=bob", "random:name=cy", uploads=True) as arena:
        assert (await upload(arena, "ada", REMEMBERS))["status"] == "passed"
        arena.tokens |= {"bob": None, "cy": None}
        matches = await arena.finish(await arena.create("ada", "bob", "cy", **COMMON))
    assert [match["ending"] for match in matches] == ["played"] * 18


@pytest.mark.slow
def test_a_hand_in_is_started_afresh():
    shutil.which("bwrap") or missing("bubblewrap")
    write_files({f"class/{name}.py": f"{REMEMBERS}\n# by {name}" for name in "abc"})
    json_of("grade", "class", "--output", "out", "--dice", "common", *OPTIONS)
    assert endings("out/grades.db") == ["played"] * 18
