"""A submission at work: it runs in its sandbox, and only during its own turns."""

import asyncio
import contextlib
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from dicecup_client.awake import AwakeTimer
from dicecup_client.bot import SearchResult
from dicecup_client.faults import BotBroken, BotFault, OutOfStep, how_it_ended
from dicecup_client.line_process import LineProcess
from dicecup_client.player import overran
from dicecup_client.program_bot import RunningProgram
from dicecup_client.turn_time import deadline_of, move_of, seconds_to_give_up
from dicecup_protocol import Turn
from dicecup_protocol.errors import one_line
from dicecup_protocol.messages import REASON_LENGTH, Move, Resign
from dicecup_server.hosting.submissions.building import Submission
from dicecup_server.hosting.submissions.process_limits import CHECK_SECONDS, ProcessLimits
from dicecup_server.hosting.submissions.sandbox import Sandbox

Result = TypeVar("Result")

LOG_BYTES = 20_000
SHARE_FOR_JAVAS_HEAP = 0.7
BY_A_SIGNAL = re.compile(r"exited with status (129|1[3-5]\d)\b")


class SandboxedProgram:
    """A `Runner`. Each start has a fresh copy of its folder."""

    remembers = False

    def __init__(self, bot: Submission, sandbox: Sandbox) -> None:
        self._bot, self._sandbox = bot, sandbox
        self._thread = ThreadPoolExecutor(1)  # always the same, since a sandbox ends with the thread that started it
        self._held = contextlib.ExitStack()
        self._program: RunningProgram | None = None
        self._limits: ProcessLimits | None = None
        self.has_overrun = False  # in its latest turn, so far that it was killed
        self._log_is_full, self._last_output = False, b""
        self._heap_megabytes = int(SHARE_FOR_JAVAS_HEAP * sandbox.megabytes)

    def check(self) -> int:
        if not self._limits:
            return 0
        self._limits.check()
        return self._limits.bytes_used + self._limits.bytes_in_files()

    async def start(self, core: int) -> None:
        if self._limits and self._program:
            self._limits.keep_to(core)
            return
        try:
            await self._launch(core)
        except BotFault as fault:
            reason = self._reason(fault)
            await self.stop()
            raise BotFault(reason) from None

    async def answer(self, turn: Turn) -> Move | Resign:
        if not (program := self._program) or not (limits := self._limits):
            return Resign(turn.id, "It is not running.")
        start, deadline = time.monotonic(), deadline_of(turn)
        self.has_overrun = False
        timer = AwakeTimer(seconds_to_give_up(turn.time_ms), lambda: self._give_up(limits))
        try:
            return move_of(turn, await self._think(program, limits, turn, deadline), start)
        except BotFault as fault:
            reason = self._reason(fault)
            if isinstance(fault, BotBroken):
                await self.stop()
            return Move(turn.id, fault.answer) if isinstance(fault, OutOfStep) else Resign(turn.id, reason)
        finally:
            timer.cancel()
            limits.pause()

    async def stop(self) -> None:
        held, self._held = self._held, contextlib.ExitStack()
        if self._limits:
            self._limits.kill()
        self._program = self._limits = None
        await self._in_thread(held.close)

    @property
    def excess(self) -> str | None:
        """The limit for which it has been killed."""
        return self._limits.excess if self._limits else None

    def _give_up(self, limits: ProcessLimits) -> None:
        self.has_overrun = limits.excess is None
        limits.kill(str(overran(self._bot)))

    async def _launch(self, core: int) -> None:
        scratch = Path(self._held.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        command = self._sandbox.command(self._bot.packed, 'exec "$@"', self._words(), scratch)
        process = await self._in_thread(lambda: LineProcess(command, scratch, self._log, in_a_worker=False))
        self._held.callback(process.stop)
        self._limits = limits = ProcessLimits(process.pid, self._sandbox.megabytes, self._sandbox.wrappers)
        limits.keep_to(core)
        self._program = await self._in_thread(lambda: RunningProgram("It", process, self._bot.start_seconds))
        limits.pause()
        limits.check()
        if limits.excess:
            raise BotFault(limits.excess)

    async def _think(self, program: RunningProgram, limits: ProcessLimits, turn: Turn, deadline: float) -> SearchResult:
        """A quick, sound answer is read on the loop, since a thread costs more than such a bot's whole turn."""
        if program.process.peek() != b"":
            limits.go_on()
            return await self._in_thread(lambda: program.think(turn, deadline))
        program.ask(turn)
        limits.go_on()
        if program.process.peek() == b"":
            await _readable(program.process.output, CHECK_SECONDS)
        return program.answer_if_sound(turn) or await self._in_thread(lambda: program.wait_for_answer(turn, deadline))

    def _words(self) -> list[str]:
        """Java would size its heap by the machine's memory, and let mere garbage pass the limit."""
        program, *arguments = self._bot.command
        if program != "java":
            return self._bot.command
        return [program, f"-Xmx{self._heap_megabytes}m", "-XX:ActiveProcessorCount=1", "-XX:-UsePerfData", *arguments]

    def _reason(self, fault: BotFault) -> str:
        if self.excess:
            return self.excess
        if self._bot.is_python and "never printed `ready`. The program exited with status 1." in fault.reason:
            last_line = self._last_output.decode(errors="replace").rstrip().rpartition("\n")[2]
            return one_line(last_line, REASON_LENGTH) or fault.reason  # its author never wrote `ready`
        if "java.lang.OutOfMemoryError" in fault.reason:
            return f"It used more than {self._heap_megabytes:,} MB of memory for Java's heap. {fault.reason}"
        # Bubblewrap passes a death by a signal on as a shell does.
        return BY_A_SIGNAL.sub(lambda found: how_it_ended(128 - int(found[1])), fault.reason, count=1)

    async def _in_thread(self, work: Callable[[], Result]) -> Result:
        """It is held to its limits meanwhile."""
        done = asyncio.get_running_loop().run_in_executor(self._thread, work)
        try:
            while not (await asyncio.wait([done], timeout=CHECK_SECONDS))[0]:
                self.check()
        finally:
            done.cancel()
        return done.result()

    def _log(self, text: bytes) -> None:
        self._last_output = (self._last_output + text)[-4 * REASON_LENGTH :]
        if not self._log_is_full:
            with contextlib.suppress(OSError), self._bot.log.open("ab") as log:
                log.write(text[: max(0, LOG_BYTES - log.tell())])
                self._log_is_full = log.tell() >= LOG_BYTES


async def _readable(descriptor: int, seconds: float) -> None:
    """Waits until it is, or for so long."""
    loop, over = asyncio.get_running_loop(), asyncio.Event()
    timer = loop.call_later(seconds, over.set)
    loop.add_reader(descriptor, over.set)
    try:
        await over.wait()
    finally:
        loop.remove_reader(descriptor)
        timer.cancel()
