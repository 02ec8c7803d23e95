"""A stranger's bot in a real sandbox: its limits, and the reasons that its author gets."""

import asyncio
import contextlib
import os
import re
import shutil
import sys
from pathlib import Path

import psutil
import pytest

from dicecup_protocol import DicecupError, Turn
from dicecup_protocol.messages import Move
from dicecup_runner.admission import Workshop, check_submission
from dicecup_runner.faults import MachineFault
from dicecup_runner.kinds import submission
from dicecup_runner.kinds.sandboxed import LOG_BYTES
from dicecup_runner.processes import mounts, sandbox
from dicecup_runner.processes.sandbox import Sandbox
from dicecup_runner.runner import Runner
from dicecup_runner.source.unpacking import Entry
from dicecup_server.hosting.host import usable_cores
from tests.support.classes import choosing
from tests.support.commands import is_gone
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
    return await Workshop(SANDBOX, Path()).build("ada", entries, CORE, [])


@pytest.fixture
async def running():
    programs = []

    async def start(files):
        programs.append(program := Runner(await built(files)))
        program.core = CORE
        await program.start()
        return program

    yield start
    for program in programs:
        await program.stop()


def own_processes():
    """Those of the bots, without bubblewrap's."""
    found = []
    for each in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [each] if "dicecup_runner.kinds.as_program" in each.cmdline()[:5] else []
    return found


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_it_has_a_users_name_and_its_own_arguments(running):
    asks = "getpass.getuser(), pwd.getpwuid(os.getuid()).pw_name, len(pwd.getpwall()), sys.argv"
    source = f"import getpass, os, pwd, sys\nassert ({asks}) == ('bot', 'bot', 1, ['/bot/bot.py'])\n"
    program = await running({"bot.py": source + "def choose(turn): return turn.legal[0]"})
    assert (await program.answer(TURN)).move == TURN.legal[0].move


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
        return is_gone(process)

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
    await program.start()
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
        (
            {"random.py": "import random\nraise ValueError(random.choice(['its own']))\ndef choose(turn): ..."},
            "its own",
        ),
        ({"dicecup.toml": "command = './nothing'"}, "./nothing: not found"),
    ],
)
async def test_a_failure_has_a_reason_that_its_author_can_act_on(files, cause):
    with pytest.raises(DicecupError, match=cause):
        await check_submission(await built(files), BACKGAMMON, 60, CORE)


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        (choosing("time.sleep(600)"), ""),
        ({"bot.js": "console.log('ready'); process.stdin.resume()"}, r" Does it end .* flush its standard output\?"),
    ],
)
async def test_a_bot_that_hangs_in_its_check_is_promised_no_restart(files, advice):
    with pytest.raises(DicecupError, match=rf"did not answer within 100 ms\.{advice}$"):
        await check_submission(await built(files), BACKGAMMON, 0.1, CORE)


async def test_a_build_that_never_ends_is_ended(monkeypatch):
    monkeypatch.setattr(submission, "BUILD_SECONDS", 0.2)
    with pytest.raises(DicecupError, match=r"The build failed\. It took more than 0\.2 s"):
        await built({"dicecup.toml": "build = 'sleep 600'\ncommand = 'true'"})
    assert list(Path().iterdir()) == []  # noqa: ASYNC240


def test_hand_ins_may_not_lie_where_every_bot_can_read_them():
    with pytest.raises(DicecupError, match="Every bot could read"):
        SANDBOX.check(Path(sys.prefix, "lib", "class"))


HOARDS = {
    "memfd": ("os.memfd_create('x')", "Function not implemented"),
    "System V": ("assert ctypes.CDLL(None).shmget(0, 2**20, 0o1600) >= 0, 'refused'", "refused"),
    "shared pages": ("mmap.mmap(-1, 2**20)", "PermissionError"),
    "/dev/zero": ("mmap.mmap(os.open('/dev/zero', os.O_RDWR), 2**20)", "No such device"),
    "a large pipe": ("fcntl.fcntl(os.pipe()[0], fcntl.F_SETPIPE_SZ, 2**20)", "PermissionError"),
    "pipes": ("os.fork(), os.fork(); held = [os.pipe() for _ in range(240)]; time.sleep(30)", "more than 100 MB"),
    "sockets": ("held = [socket.socketpair() for _ in range(200)]; time.sleep(30)", "more than 100 MB"),
    "empty files": ("[open(f'/tmp/{n}', 'w').close() for n in range(120_000)]; time.sleep(30)", "more than 100 MB"),
    "a namespace": ("assert ctypes.CDLL(None).unshare(0x10000000) == 0, 'refused'", "refused"),
    "a network": ("socket.socket()", "Address family not supported"),
}


@pytest.mark.parametrize("what", HOARDS)
async def test_memory_that_no_process_shows_is_refused_or_counted(running, what):
    line, cause = HOARDS[what]
    program = await running(choosing(f"import ctypes, fcntl, mmap, socket; {line}; return turn.legal[0]"))
    assert cause in (await program.answer(TURN)).reason


async def test_threads_processes_and_numpy_work_under_the_filter(running):
    work = "multiprocessing.Pool(2).map(abs, [1]); subprocess.run('true', check=True); numpy.ones((99, 99)) @ range(99)"
    program = await running(choosing(f"import multiprocessing, numpy, subprocess; {work}; return turn.legal[0]"))
    assert isinstance(await program.answer(TURN), Move)


async def test_files_are_bounded_under_a_bubblewrap_that_takes_no_sizes(running, monkeypatch):
    monkeypatch.setattr(sandbox, "_takes_sizes", lambda: False)
    program = await running(
        choosing("[open(f'/tmp/{n}', 'wb').write(bytes(10**7)) for n in range(60)]; time.sleep(30)")
    )
    assert (await program.answer(TURN)).reason == "It wrote more than 500 MB of files."


RUST = """fn main() {
    println!("ready");
    for _ in std::io::stdin().lines() { println!("8/5 6/5"); }
}"""
GO = """package main
import ("bufio"; "fmt"; "os")
func main() {
    fmt.Println("ready")
    for turns := bufio.NewScanner(os.Stdin); turns.Scan(); { fmt.Println("8/5 6/5") }
}"""


@pytest.mark.parametrize(("tool", "files"), [("rustc", {"bot.rs": RUST}), ("go", {"bot.go": GO})], ids=["Rust", "Go"])
async def test_rust_and_go_are_found_built_and_run(running, tool, files):
    shutil.which(tool) or missing(tool)
    assert (await (await running(files)).answer(TURN)).move == "8/5 6/5"


@pytest.mark.parametrize("files", [{"bot.js": ""}, {"dicecup.toml": "build = 'node a.js'\ncommand = 'x'", "a.js": ""}])
async def test_a_tool_that_does_not_work_is_the_machines_fault(files, monkeypatch):
    Path("node").write_text("#!/bin/sh\nexit 9")  # noqa: ASYNC240
    Path("node").chmod(0o755)  # noqa: ASYNC240
    monkeypatch.setattr(sandbox, "programs", lambda: [Path("node").absolute()])
    monkeypatch.setattr(sandbox, "mounts", lambda: mounts.mounts() | {Path("node").absolute(): True})
    with pytest.raises(MachineFault, match="cannot run JavaScript"):
        await built(files)


@pytest.mark.parametrize(
    ("setting", "value", "remedy"),
    [
        ("apparmor_restrict_unprivileged_userns", b"1", "userns, }' | sudo tee /etc/apparmor.d/dicecup-bwrap && sudo"),
        ("unprivileged_userns_clone", b"0", "`sudo sysctl -w kernel.unprivileged_userns_clone=1`"),
        ("none", b"", "--security-opt seccomp=unconfined"),
    ],
)
def test_a_sandbox_that_is_forbidden_comes_with_the_command_that_allows_it(setting, value, remedy, monkeypatch):
    Path("bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    Path("bwrap").chmod(0o755)
    sandbox._takes_sizes()  # of the real one
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    monkeypatch.setattr(sandbox, "contents", lambda path: value if path.endswith(setting) else b"")
    with pytest.raises(sandbox.NoSandbox, match=re.escape(remedy)):
        SANDBOX.check()
