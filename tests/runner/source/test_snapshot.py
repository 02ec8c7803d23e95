"""What is hashed is what runs, whatever becomes of the files."""

import asyncio
import os
import shutil
from pathlib import Path

import pytest

from dicecup_bots.catalog import parse_bot
from dicecup_runner.preparing import built
from dicecup_runner.runner import Runner
from dicecup_runner.source import building, snapshot
from tests.support.bots import fingerprint, first_reply, opening, write_files

OLD, NEW = "8/5 6/5", "24/20"
C = """#include <stdio.h>
#include "../common.h"
int main(void) {
    puts("ready"), fflush(stdout);
    for (int c; (c = getchar()) != EOF;) if (c == '\\n') puts(MOVE), fflush(stdout);
}"""
SH = "echo ready; while read -r turn; do cat move.txt; done"
READS = "def choose(turn): return open('move.txt').read().strip()"
BOTS = {
    "ada/bot.py": {"ada/bot.py": "def choose(turn): return '{}'"},
    "./ada": {"ada/bot.py": "from lib.deep import choose", "ada/lib/deep.py": "def choose(turn): return '{}'"},
    "lone.py": {"lone.py": READS, "move.txt": "{}"},
    "program:command=sh bot.sh,dir=ada": {"ada/bot.sh": SH, "ada/move.txt": "{}\n"},
    "ada": {"ada/bot.c": C, "common.h": '#define MOVE "{}"'},
    "ada/.": {
        "ada/dicecup.toml": "build = 'cc -o engine main.c'\ncommand = './engine'",
        "ada/main.c": C,
        "common.h": '#define MOVE "{}"',
    },
}


def write(description, move):
    write_files({name: text.replace("{}", move) for name, text in BOTS[description].items()})


@pytest.mark.parametrize("description", BOTS)
@pytest.mark.slow
async def test_a_bot_that_starts_again_is_the_one_that_was_built_and_the_next_is_the_new_one(description):
    write(description, OLD)
    async with Runner(await built(parse_bot(description))) as runner:
        write(description, NEW)
        assert (await first_reply(description)).move == NEW
        assert fingerprint(description) != runner.bot.fingerprint
        await runner.stop()
        assert (await runner.answer(opening())).move == OLD
        shutil.rmtree("ada", ignore_errors=True)
        await runner.stop()
        assert (await runner.answer(opening())).move == OLD


@pytest.mark.parametrize(
    "files",
    [{"bot.py": READS, "move.txt": "{}"}, {"bot.py": "def choose(t):\n import m; return m.M", "m.py": "M = '{}'"}],
)
@pytest.mark.slow
async def test_a_python_bot_does_not_come_upon_an_edit_in_a_later_turn(files):
    write_files({name: text.replace("{}", OLD) for name, text in files.items()})
    async with Runner(await built(parse_bot("bot.py"))) as runner:
        write_files({name: text.replace("{}", NEW) for name, text in files.items()})
        assert (await runner.answer(opening())).move == OLD


async def test_an_edit_to_code_that_is_loaded_costs_it_nothing_that_it_remembers():
    write_files({"bot.py": "import itertools\nturns = itertools.count()\ndef choose(turn): return str(next(turns))"})
    async with Runner(await built(parse_bot("bot.py"))) as runner:
        first = await runner.answer(opening())
        write_files({"bot.py": "("})
        await asyncio.sleep(0.05)
        assert (first.move, (await runner.answer(opening())).move) == ("0", "1")


async def test_a_file_that_was_too_large_to_copy_is_never_mixed_in(monkeypatch):
    monkeypatch.setattr(snapshot, "MOST_BYTES", 100)
    write_files({"bot.py": READS, "move.txt": OLD + " " * 100})
    async with Runner(await built(parse_bot("bot.py"))) as runner:
        write_files({"move.txt": NEW})
        assert "move.txt is not as it was" in (await runner.answer(opening())).reason


def test_a_build_that_is_in_use_is_not_tidied_away_and_the_copy_goes_with_its_bot():
    write("ada", OLD)
    bot = parse_bot("ada").built()
    program, root = Path(bot.words[0]), bot.snapshot.root

    def tidy():
        os.utime(program.parent, (0, 0))
        with building.locked(building.cache_for("another")):
            return program.exists(), root.exists()

    assert tidy() == (True, True)
    del bot
    assert tidy() == (False, False)
