"""A stranger's bot in a real sandbox: its limits, and the reasons that its author gets."""

import asyncio
import contextlib
import shutil
import sys
from pathlib import Path

import psutil
import pytest

from dicecup_protocol import DicecupError, Turn
from dicecup_protocol.messages import Move
from dicecup_server.hosting.on_demand_host import usable_cores
from dicecup_server.hosting.submissions import building
from dicecup_server.hosting.submissions.checking import check_submission
from dicecup_server.hosting.submissions.program import LOG_BYTES, SandboxedProgram
from dicecup_server.hosting.submissions.sandbox import Sandbox
from dicecup_server.hosting.submissions.unpacking import Entry
from tests.support.classes import choosing
from tests.support.outside import missing
from tests.support.positions import BACKGAMMON, START

pytestmark = pytest.mark.slow
SANDBOX, CORE = Sandbox(100), usable_cores()[-1]
TURN = Turn.of(BACKGAMMON, START, (3, 1), 60_000)
PONDERS = """import threading
def ponder():
    while True: pass
threading.Thread(target=ponder, daemon=True).start()
def choose(turn): return turn.legal[0]
"""


@pytest.fixture(autouse=True)
def tools():
    for tool in "bwrap", "javac", "node":
        shutil.which(tool) or missing(tool)


async def built(files):
    entries = [Entry((name,), lambda most, text=text: text.encode()) for name, text in files.items()]
    return await building.build_submission("ada", entries, SANDBOX, Path(), CORE)


@pytest.fixture
async def running():
    programs = []

    async def start(files):
        programs.append(program := SandboxedProgram(await built(files), SANDBOX))
        await program.start(CORE)
        return program

    yield start
    for program in programs:
        await program.stop()


def own_processes():
    """Those of the bots, without bubblewrap's."""
    found = []
    for each in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [each] if "dicecup_client.as_program" in each.cmdline()[:5] else []
    return found


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_between_its_turns_all_its_processes_are_stopped_and_on_one_core(running):
    program = await running(choosing("while not os.fork(): os.setsid(); time.sleep(99)\n    return turn.legal[0]"))
    assert isinstance(await program.answer(TURN), Move)
    processes = own_processes()
    await until(lambda: {each.status() for each in processes} == {psutil.STATUS_STOPPED})
    assert [each.cpu_affinity() for each in processes] == [[CORE], [CORE]]
    everything = [*processes, *processes[0].parents()[:2]]
    await program.stop()
    assert [each for each in everything if each.is_running()] == []


async def test_a_bot_that_is_woken_between_its_turns_is_killed(running):
    program = await running({"bot.py": PONDERS})
    (process,) = own_processes()

    def is_killed():
        program.check()
        with contextlib.suppress(psutil.Error):
            process.resume()  # as a timer of its own might
        return program.excess

    await until(is_killed)
    assert (await program.answer(TURN)).reason == "It went on running between its turns."


async def test_its_files_count_towards_the_memory_in_use_and_are_gone_at_its_next_start(running):
    writes = "open('big', 'xb').write(bytes(30 * 2**20)); return turn.legal[0]"
    program = await running(choosing(writes))
    before = program.check()
    assert isinstance(await program.answer(TURN), Move)
    assert program.check() - before > 29 * 2**20
    assert "FileExistsError" in (await program.answer(TURN)).reason
    await program.stop()
    await program.start(CORE)
    assert isinstance(await program.answer(TURN), Move)


async def test_a_flood_of_output_costs_nothing_and_is_cut_short(running):
    program = await running(choosing("print('x' * 10**7); return turn.legal[0]"))
    assert isinstance(await program.answer(TURN), Move)
    assert [log.stat().st_size for log in Path().glob("*.log")] == [LOG_BYTES]  # noqa: ASYNC240


JAVA = "public class Bot { static void f() { %s } public static void main(String[] words) { f(); } }"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (choosing("with open('/tmp/x', 'wb') as f: [f.write(bytes(2**20)) for _ in range(120)]"), "No space left"),
        (choosing("import dicecup_bots.catalog"), "ModuleNotFoundError"),
        (
            {"bot.py": "print('a | b', end='')\nraise ValueError('x | y')"},
            r"^bot.py could not be loaded: ValueError: x \| y",
        ),
        ({"bot.js": "\nnoSuchThing();"}, r"ReferenceError: noSuchThing is not defined \| at .*bot.js:2"),
        ({"Bot.java": JAVA % "f();"}, r"StackOverflowError \| at Bot.f\(Bot.java:1\)$"),
        ({"Bot.java": JAVA % "var hoard = new long[20000000];"}, "more than 70 MB of memory for Java's heap"),
        ({"bot.c": "int main(void) { return *(volatile int *)0; }"}, r"killed by signal 11 \(Segmentation fault\)"),
        ({"bot.rar": ""}, "'bot.rar' cannot be unpacked, since it is not a zip"),
        ({"dicecup.toml": "command = './nothing'"}, "./nothing: not found"),
    ],
)
async def test_a_failure_has_a_reason_that_its_author_can_act_on(files, cause):
    with pytest.raises(DicecupError, match=cause):
        await check_submission(await built(files), SANDBOX, BACKGAMMON, 60, CORE)


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        (choosing("time.sleep(600)"), ""),
        ({"bot.js": "console.log('ready'); process.stdin.resume()"}, r" Does it end .* flush its standard output\?"),
    ],
)
async def test_a_bot_that_hangs_in_its_check_is_promised_no_restart(files, advice):
    with pytest.raises(DicecupError, match=rf"did not answer within the time limit of 100 ms\.{advice}$"):
        await check_submission(await built(files), SANDBOX, BACKGAMMON, 0.1, CORE)


async def test_a_build_that_never_ends_is_ended(monkeypatch):
    monkeypatch.setattr(building, "BUILD_SECONDS", 0.2)
    with pytest.raises(DicecupError, match=r"The build failed\. It took more than 0\.2 s"):
        await built({"dicecup.toml": "build = 'sleep 600'\ncommand = 'true'"})
    assert list(Path().iterdir()) == []  # noqa: ASYNC240


def test_hand_ins_may_not_lie_where_every_bot_can_read_them():
    with pytest.raises(DicecupError, match="Every bot could read"):
        SANDBOX.check(Path(sys.prefix, "lib", "class"))
