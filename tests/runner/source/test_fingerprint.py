import json
import os
import shutil
from pathlib import Path

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_runner.preparing import built
from dicecup_runner.runner import Runner
from tests.support.bots import FIRST_PLAY, PYTHON, fingerprint, opening, write_files

FILES = {"a/bot.py": "import helper\nopen('table.txt')", "a/helper.py": "", "a/table.txt": "1", "book.txt": ""}


@pytest.mark.parametrize(
    "bot", ["{}/bot.py:book=book.txt", "./{}:book=../book.txt", f"program:command={PYTHON} bot.py,dir={{}}"]
)
def test_it_follows_code_and_data_but_not_names_places_or_logs(bot, empty_database):
    write_files(FILES)
    seen = [fingerprint(bot.format("a"))]
    shutil.copytree("a", "b")
    shutil.copy(empty_database, "b/my.db")
    write_files({f"b/{name}": "x" for name in ("run.log", "__pycache__/bot.pyc", ".git/HEAD", "my.db-wal")})
    assert fingerprint(bot.format("b") + ",name=other,workers=2,version=3") == seen[0]
    for file in [file for file in FILES if file.startswith("a/") or "book" in bot]:
        write_files({file: FILES[file] + "\n# changed"})
        seen.append(fingerprint(bot.format("a")))
    assert len(set(seen)) == len(seen)


def test_it_follows_settings():
    write_files({"mine.py": ""})
    assert fingerprint("mine.py:a=1,b=2") == fingerprint("mine.py:b=2,a=1")
    assert fingerprint("star2:depth=2,name=a") == fingerprint("Star2: depth=2, eval=net")
    different = "mine.py", "mine.py:a=1", "mine.py:a='1'", "star2", "star1", "star2:depth=3", "ubgi:command=sh"
    different += "ubgi:command=sh,option.ply=1", "ubgi:command=sh -e", "program:command=sh"
    assert len({*map(fingerprint, different)}) == len(different)


async def watched(description):
    return (await built(parse_bot(description))).fingerprint


SAVES_ITS_WEIGHTS = FIRST_PLAY + "open('w.bin').read()\ndef save(): open('w.bin', 'w')"
READS = {
    "that the source also writes": ("bot.py", SAVES_ITS_WEIGHTS, "w.bin"),
    "in a folder": ("./.", SAVES_ITS_WEIGHTS, "w.bin"),
    "that saved_model names": ("bot.py:saved_model=w.bin", FIRST_PLAY + "def setup(saved_model): pass", "w.bin"),
    "whose name is worked out": ("bot.py", FIRST_PLAY + "open('w' + str(1) + '.bin')", "w1.bin"),
    "above the folder": ("./.", FIRST_PLAY + "import sys; sys.path.append('..'); import common", "../common.py"),
    "of an evaluator": ("star2:eval=bot.py", "open('w' + str(1) + '.bin')\ndef evaluate(*_): return 0", "w1.bin"),
}


@pytest.mark.parametrize("which", READS)
@pytest.mark.slow
async def test_it_follows_the_data(which, monkeypatch):
    description, source, data = READS[which]
    write_files({"ada/bot.py": source, f"ada/{data}": "1"})
    monkeypatch.chdir("ada")
    before = await watched(description)
    write_files({data: "22"})
    assert await watched(description) != before


@pytest.mark.parametrize("description", ["bot.py:notes=more.txt", "./.:notes=more.txt"])
async def test_what_a_python_bot_only_writes_is_kept_where_it_is_and_changes_nothing(description):
    writes = "print(1, file=open('seen.txt', 'a')), print(1, file=open('more' + '.txt', 'a'))"
    write_files({"bot.py": f"def setup(notes): pass\ndef choose(turn):\n    {writes}\n    return turn.legal[0]"})
    seen = set()
    for _ in range(2):
        async with Runner(await built(parse_bot(description))) as runner:
            await runner.ask(opening())
        seen.add(runner.bot.fingerprint)
    assert (len(seen), Path("seen.txt").read_text()) == (1, "1\n1\n")  # noqa: ASYNC240


def test_a_program_is_told_what_to_ignore():
    before = fingerprint("program:command=true --notes seen.txt,ignore=seen.*")
    write_files({"seen.txt": ""})
    assert fingerprint("program:command=true --notes seen.txt,ignore=seen.*") == before


def test_it_is_the_one_that_release_0_2_0_stored_or_knows_that_one():
    """The values are those that the release gave."""
    released = json.loads(Path(__file__).with_name("fingerprints_of_0.2.0.json").read_text())
    write_files(released["files"])
    os.chmod("engine", 0o755)  # noqa: PTH101
    bots = {description: parse_bot(description).built() for description in released["fingerprints"]}
    assert {key: bot.former_fingerprint or bot.fingerprint for key, bot in bots.items()} == released["fingerprints"]
    changed = ["star2:depth=2,width=3", "champion:time=1,workers=2", *[*bots][-5:]]
    assert [key for key, bot in bots.items() if bot.former_fingerprint] == changed
