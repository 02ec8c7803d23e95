"""A stranger's program at work: in its sandbox, on a fresh copy of its folder, and only during its own turns."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

from dicecup_protocol import Turn
from dicecup_runner.description.bot import SearchResult
from dicecup_runner.faults import BotBroken, BotFault, OutOfStep, how_it_ended
from dicecup_runner.kinds.program_bot import RunningProgram
from dicecup_runner.processes.line_process import LOG_TAIL, STEP_SECONDS, LineProcess
from dicecup_runner.processes.process_limits import ProcessLimits
from dicecup_runner.processes.sandbox import Sandbox
from dicecup_runner.processes.scratch import scratch_folder

Result = TypeVar("Result")

LOG_BYTES = 20_000
SHARE_FOR_JAVAS_HEAP = 0.7
IN_ITS_PLACE = 'cd "./$1" && shift && '  # begins a script whose first argument is a folder
BY_A_SIGNAL = re.compile(r"exited with status (129|1[3-5]\d)\b")


class Launch(NamedTuple):
    sandbox: Sandbox
    packed: Path
    place: str  # the folder in it where the command runs
    command: list[str]
    log: Path
    is_python: bool


class Sandboxed:
    def __init__(self, launch: Launch) -> None:
        self._launch, self._heap_megabytes = launch, int(SHARE_FOR_JAVAS_HEAP * launch.sandbox.megabytes)
        self._thread = ThreadPoolExecutor(1)  # always the same, since a sandbox ends with the thread that started it
        self._held = contextlib.ExitStack()
        self._program: RunningProgram | None = None
        self._limits: ProcessLimits | None = None
        self._core: int | None = None
        self._log_is_full = self._is_killed = False
        self.pids: list[int] = []

    async def start(self) -> None:
        with self._in_its_authors_words():
            self._program = await self._in_thread(self._load)
            assert self._limits
            self._limits.pause()
            self._limits.check()
            if self._limits.excess:
                raise BotFault(self._limits.excess)

    async def think(self, turn: Turn, deadline: float) -> SearchResult:
        """A sound answer is waited for on the loop, since a thread costs more than a quick bot's whole turn."""
        program, limits = self._program, self._limits
        assert program
        assert limits
        try:
            if is_in_order := program.process.peek() == b"":
                program.ask(turn)
            limits.go_on()
            while is_in_order and program.process.peek() == b"" and not program.process.has_ended:
                await _readable(program.process.output)
            if is_in_order and (result := program.answer_if_sound(turn)):
                return result
            rest = program.wait_for_answer if is_in_order else program.think
            with self._in_its_authors_words():
                return await self._in_thread(lambda: rest(turn, deadline))
        finally:
            limits.pause()

    def keep_to(self, core: int) -> None:
        self._core = core
        if self._limits:
            self._limits.keep_to(core)

    def check(self) -> int:
        if not self._limits:
            return 0
        self._limits.check()
        return self._limits.bytes_used

    def kill(self) -> None:
        self._is_killed, self.pids = True, []
        if self._limits:
            self._limits.kill()

    async def stop(self) -> None:
        self.kill()
        await asyncio.shield(self._in_thread(self._held.close))

    def _load(self) -> RunningProgram:
        sandbox, scratch = self._launch.sandbox, self._held.enter_context(scratch_folder())
        place = self._launch.place
        command = sandbox.command(self._launch.packed, IN_ITS_PLACE + 'exec "$@"', [place, *self._words()], scratch)
        process = LineProcess(command, scratch, self._log, in_a_worker=False)
        self._held.callback(process.stop)
        limits = ProcessLimits(process.pid, sandbox.megabytes, sandbox.wrappers)
        if self._core is not None:
            limits.keep_to(self._core)
        self._limits, self.pids = limits, [process.pid]
        if self._is_killed:
            self.kill()
        return RunningProgram(process)

    def _words(self) -> list[str]:
        """Java would size its heap by the machine's memory, and let mere garbage pass the limit."""
        program, *arguments = self._launch.command
        if program != "java":
            return self._launch.command
        return [program, f"-Xmx{self._heap_megabytes}m", "-XX:ActiveProcessorCount=1", "-XX:-UsePerfData", *arguments]

    @contextlib.contextmanager
    def _in_its_authors_words(self) -> Iterator[None]:
        """So that a fault reads as it would outside a sandbox."""
        try:
            yield
        except OutOfStep:
            raise
        except BotFault as fault:
            if self._limits and self._limits.excess:
                raise BotBroken(self._limits.excess) from None
            reason = fault.reason.partition(LOG_TAIL)[0] if self._launch.is_python else fault.reason
            if "java.lang.OutOfMemoryError" in reason:
                reason = f"It used more than {self._heap_megabytes:,} MB of memory for Java's heap. {reason}"
            # Bubblewrap passes a death by a signal on as a shell does.
            raise type(fault)(
                BY_A_SIGNAL.sub(lambda found: how_it_ended(128 - int(found[1])), reason, count=1)
            ) from None

    def _in_thread(self, work: Callable[[], Result]) -> asyncio.Future[Result]:
        return asyncio.get_running_loop().run_in_executor(self._thread, work)

    def _log(self, text: bytes) -> None:
        if not self._log_is_full:
            with contextlib.suppress(OSError), self._launch.log.open("ab") as log:
                log.write(text[: max(0, LOG_BYTES - log.tell())])
                self._log_is_full = log.tell() >= LOG_BYTES


async def _readable(descriptor: int) -> None:
    """Waits until it is, or for a moment."""
    loop, is_readable = asyncio.get_running_loop(), asyncio.Event()
    timer = loop.call_later(STEP_SECONDS, is_readable.set)
    loop.add_reader(descriptor, is_readable.set)
    try:
        await is_readable.wait()
    finally:
        loop.remove_reader(descriptor)
        timer.cancel()
