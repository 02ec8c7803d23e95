"""Any backgammon engine that speaks UBGI 0.1, a line protocol on its standard input and output."""

import contextlib
import logging
import math
import os
import select
import shlex
import subprocess
import time
from dataclasses import dataclass
from typing import Annotated

from dicecup_bots.search.per_thread import kept_per_thread
from dicecup_client.bot import BotFault, Choice, SerialBot
from dicecup_client.setting_values import Seconds, command_line
from dicecup_protocol import DicecupError, Turn
from dicecup_protocol.errors import quoted

logger = logging.getLogger(__name__)

START_SECONDS = 60
LONGEST_LINE = 65_536
TIME_SHARE = 0.8  # of what is left, that the engine is offered


class EngineLost(BotFault):
    pass


class Engine:
    """It is started when it is first needed, and again after it has been lost."""

    def __init__(self, command: str) -> None:
        self._command, self._unread = command, b""
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> subprocess.Popen[bytes]:
        if self._process is None:
            try:
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(shlex.split(self._command), stdin=pipe, stdout=pipe, bufsize=0)
            except OSError as error:
                raise BotFault(f"The engine {quoted(self._command)} cannot be started: {error.strerror}.") from None
            deadline = time.monotonic() + START_SECONDS
            self.ask(["ubgi"], {"ubgiok"}, deadline)
            self.ask(["isready"], {"readyok"}, deadline)
            self.ask(["newgame", "isready"], {"readyok"}, deadline)
        return self._process

    def ask(self, lines: list[str], answers: set[str], deadline: float) -> list[str]:
        """The words of the first line that starts with one of `answers`. After any fault the engine is ended."""
        process = self.start()
        assert process.stdin is not None
        try:
            with contextlib.suppress(BrokenPipeError):  # reading will tell
                process.stdin.write("".join(f"{line}\n" for line in lines).encode())
            while not (words := self._read_line(process, deadline).split()) or words[0] not in answers:
                if words[:1] == ["error"]:
                    raise BotFault(f"The engine answered {quoted(' '.join(words), 200)} to {quoted(lines[-1])}.")
        except BotFault:
            process.kill()
            with process:  # which closes its pipes
                self._process, self._unread = None, b""
            raise
        return words

    def _read_line(self, process: subprocess.Popen[bytes], deadline: float) -> str:
        assert process.stdout is not None
        while b"\n" not in self._unread or time.monotonic() > deadline:
            seconds = None if deadline == math.inf else deadline - time.monotonic()
            if (seconds is not None and seconds <= 0) or not select.select([process.stdout], [], [], seconds)[0]:
                raise BotFault(f"The engine {quoted(self._command)} did not answer in time.")
            if not (more := os.read(process.stdout.fileno(), LONGEST_LINE)):
                raise EngineLost(f"The engine {quoted(self._command)} ended without an answer.")
            self._unread = self._unread[-LONGEST_LINE:] + more
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode(errors="replace")


_engine = kept_per_thread(Engine)


@dataclass(frozen=True, kw_only=True)
class UbgiBot(SerialBot):
    """Any backgammon engine that speaks UBGI; it is started again if it crashes."""

    kind = "ubgi"
    games = ("backgammon",)

    command: Annotated[str | None, command_line] = None
    time: Seconds = None

    def __post_init__(self) -> None:
        if self.command is None:
            raise DicecupError("Say which engine to run, like ubgi:command=./engine.")

    def warm_up(self) -> None:
        _engine(self.command or "").start()

    def think(self, turn: Turn, deadline: float) -> Choice:
        try:
            return self._ask(turn, deadline)
        except EngineLost as loss:
            logger.warning("%s Starting it again.", loss)
            return self._ask(turn, deadline)

    def _ask(self, turn: Turn, deadline: float) -> Choice:
        engine = _engine(self.command or "")
        engine.start()
        seconds = min(self.time or math.inf, TIME_SHARE * (deadline - time.monotonic()))
        limit = f" movetime {max(1, int(1000 * seconds))}" if seconds < math.inf else ""
        lines = [f"position gnubgid {turn.position}", "dice {} {}".format(*turn.dice), f"go role chequer{limit}"]
        # An engine may give its answer in both forms; waiting for `readyok` drops what is left of the last one.
        engine.ask(["isready"], {"readyok"}, deadline)
        form, *answer = engine.ask(lines, {"bestmove", "bestmoveid"}, deadline)
        moves = {play.position: play.move for play in turn.legal} if form == "bestmoveid" else {}
        return Choice(moves.get("".join(answer)) or " ".join(answer)[:200] or "pass")
