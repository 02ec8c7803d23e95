"""A program that is spoken to in lines. Whatever it does with its pipes, it cannot block us or fill our memory."""

import contextlib
import math
import os
import re
import select
import selectors
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from selectors import EVENT_READ, EVENT_WRITE

from dicecup_protocol.errors import one_line, quoted
from dicecup_runner.faults import BotBroken, BotFault, how_it_ended
from dicecup_runner.processes.commands import ON_WINDOWS, as_started_in
from dicecup_runner.processes.pipes import BridgedPipes, Pipes
from dicecup_runner.processes.process_tree import adopt_orphans, kill_descendants

LONGEST_LINE = 65_536
STEP_SECONDS = 0.1
STALLED_SECONDS = 5.0  # for the end of a line that has begun, or for room in its input
STOP_SECONDS = 1.0
LOG_BYTES = 2**20  # of its standard error, that are passed on to ours
LOG_STEP_BYTES = getattr(select, "PIPE_BUF", 4096)  # what a pipe that has room takes without blocking
LOG_TAIL = " Its standard error ended with: "
TAIL_LINES, TAIL_LENGTH, TAIL_BYTES = 5, 700, 2**17
# What would crowd the exception out: all of a stack trace of Java's or Node's but its first frame.
OUTER_FRAMES = re.compile(r"(?m)(^[ \t]+at .*\n)(?:[ \t]+at .*\n)+|^Node\.js v.*")
WAITER = getattr(selectors, "PollSelector", selectors.SelectSelector)  # `select` fails among many open files


class Ended(BotBroken):
    """The program has exited, or has closed its standard output."""


class LineProcess:
    def __init__(
        self,
        command: Sequence[str],
        directory: Path,
        log: Callable[[bytes], object] | None = None,
        in_a_worker: bool = True,
    ) -> None:
        """`log` takes its standard error, which otherwise goes to ours.

        Outside a worker it gets a process group of its own, so that it does not die of a Ctrl-C that is meant for us.
        """
        self._log, group = log, None if in_a_worker else 0
        if in_a_worker:
            adopt_orphans()
        try:
            pipe, words = subprocess.PIPE, as_started_in(directory, command)
            self._process = subprocess.Popen(
                words, cwd=directory, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, process_group=group
            )
        except OSError as error:
            raise BotFault(f"The program {quoted(command[0], 200)} cannot be started: {error.strerror}.") from None
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        streams = self._process.stdin, self._process.stdout
        self._pipes = BridgedPipes(*streams) if ON_WINDOWS else Pipes(*streams)
        self._unsent = self._unread = self._log_tail = b""
        self._log_reader = threading.Thread(target=self._pass_log_on, daemon=True)
        self._log_reader.start()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def output(self) -> int:
        """The descriptor that is readable when it has written something, or has ended."""
        return self._pipes.output

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def peek(self) -> bytes | None:
        """What it has written that is yet to be read. It never waits. None if there is trouble with either pipe."""
        if self._unsent:
            return None
        if EVENT_READ in self._wait(0):
            if not (more := self._pipes.read(LONGEST_LINE)):
                return None
            self._unread += more
        return self._unread

    def send(self, text: bytes) -> None:
        """What does not fit in the pipe is sent while we wait for a line."""
        self._unsent += text
        self._write()

    def read_line(self, seconds: float = math.inf, due: float = math.inf) -> str | None:
        """The next line that is not blank, or None if none comes in time. Raises BotBroken.

        `due` is the moment after which a stalled pipe is no longer waited for. Waits are counted in short steps, so
        that a freeze, as in a laptop's sleep, is only one of them.
        """
        stalled = 0.0
        while True:
            while b"\n" in self._unread:
                line, _, self._unread = self._unread.partition(b"\n")
                if text := line.decode(errors="replace").strip().removeprefix("\ufeff"):
                    return text
            if len(self._unread) > LONGEST_LINE:
                raise BotBroken(f"The program wrote over {LONGEST_LINE:,} bytes without ending the line.")
            if seconds < 0:
                return None
            start = time.monotonic()
            if self._exchange(min(seconds, STEP_SECONDS)):
                stalled = 0.0
            elif self._process.poll() is not None:  # a child of its own holds the pipe open
                raise self._ended()
            elif (stalled := stalled + STEP_SECONDS) > STALLED_SECONDS or start > due - 2 * STEP_SECONDS:
                self.check_pipes()
            seconds -= min(max(time.monotonic() - start, 1e-6), STEP_SECONDS)

    def check_pipes(self) -> None:
        """Raises BotBroken if a line is stuck halfway, in either direction."""
        if self._unsent:
            raise BotBroken("The program does not read its standard input, and the pipe is full. Read each whole turn.")
        if begun := self._unread.decode(errors="replace").strip():
            raise BotBroken(f"The program wrote {quoted(begun)} but did not end the line. Add a newline, and flush.")

    def log_tail(self) -> str:
        """A sentence with the last lines of its standard error, after a space; or nothing."""
        log = OUTER_FRAMES.sub(r"\1", self._log_tail.decode(errors="replace"))
        lines = [line.strip() for line in log.splitlines() if line.strip()]
        tail = one_line(" | ".join(lines[-TAIL_LINES:])[-TAIL_LENGTH:], TAIL_LENGTH)
        return LOG_TAIL + tail if tail else ""

    def stop(self, farewell: bytes = b"") -> None:
        """Ends its input, and gives it a moment before it is killed with all that it has started."""
        self.send(farewell)
        self._pipes.end_input()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_SECONDS)
        kill_descendants(self._process.pid)
        self._process.kill()
        self._process.wait()
        self._log_reader.join(STEP_SECONDS)
        assert self._process.stdout is not None
        if not ON_WINDOWS:  # where a thread is reading it
            self._process.stdout.close()

    def _wait(self, seconds: float) -> list[int]:
        with WAITER() as waiter:
            waiter.register(self._pipes.output, EVENT_READ)
            if self._unsent:
                waiter.register(self._pipes.input, EVENT_WRITE)
            return [key.events for key, _ in waiter.select(seconds)]

    def _exchange(self, seconds: float) -> bool:
        """Whether any bytes moved."""
        ready = self._wait(seconds)
        readable, writable = EVENT_READ in ready, EVENT_WRITE in ready
        if writable:
            self._write()
        if readable:
            if not (more := self._pipes.read(LONGEST_LINE)):
                raise self._ended()
            self._unread += more
        return bool(readable or writable)

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[self._pipes.write(self._unsent) :]
        except BlockingIOError:
            pass
        except ConnectionError:  # reading will tell
            self._unsent = b""

    def _ended(self) -> Ended:
        try:
            how = how_it_ended(self._process.wait(STOP_SECONDS))
        except subprocess.TimeoutExpired:
            how = "closed its standard output"
        self._log_reader.join(STEP_SECONDS)
        begun = self._unread.decode(errors="replace").strip()
        when = f" before ending the line {quoted(begun)}" if begun else ""
        return Ended(f"It {how}{when}.{self.log_tail()}")

    def _pass_log_on(self) -> None:
        """Lines are dropped if ours is not being read, since waiting would stop the program."""
        assert self._process.stderr is not None
        room = LOG_BYTES
        while more := self._process.stderr.read(LOG_STEP_BYTES):
            self._log_tail = (self._log_tail + more)[-TAIL_BYTES:]
            if self._log:
                self._log(more)
                continue
            with contextlib.suppress(OSError):
                if room > 0 and _log_has_room():
                    room -= os.write(2, more)
                    if room <= 0:
                        os.write(2, b"\nThe rest of this program's standard error is not shown.\n")
        self._process.stderr.close()


def _log_has_room() -> bool:
    """Windows cannot tell."""
    return ON_WINDOWS or bool(select.select([], [2], [], 0)[1])
