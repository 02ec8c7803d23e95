"""A program in any language, which reads turns on its standard input and writes moves on its standard output."""

import contextlib
import time
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import msgspec

from dicecup_protocol import Turn
from dicecup_protocol.errors import IllegalMove, quoted
from dicecup_protocol.games.game import MAX_MOVE_LENGTH
from dicecup_protocol.messages import BadMessage, Info, Move, Resign, decode_from_bot, encode
from dicecup_runner.description.bot import OutsideBot, SearchResult
from dicecup_runner.faults import BotBroken, BotFault, OutOfStep
from dicecup_runner.kinds.command_bot import CommandBot
from dicecup_runner.kinds.turn_text import turn_as_text
from dicecup_runner.processes.line_process import Ended, LineProcess

SECOND_LINE_SECONDS = 0.25  # after a line that is no move, to tell chatter from an illegal move
LOG_ADVICE = "Standard output is for one line a turn; write all else to standard error."


class RunningProgram:
    def __init__(self, process: LineProcess) -> None:
        """Waits until it is ready."""
        self.process = process
        try:
            line = process.read_line() or ""
        except BotBroken as fault:
            raise BotFault(f"It did not load. {fault}") from None
        if line.startswith("{") and isinstance(refusal := _read_answer(line, 0), Resign) and refusal.reason:
            raise BotFault(refusal.reason)
        if (words := line.lower().split()) not in (["ready"], ["ready", "text"], ["ready", "json"]):
            raise BotFault(f"It printed {quoted(line)} where `ready` was due. {LOG_ADVICE}")
        self._wants_text = words[-1] == "text"

    def stop(self) -> None:
        self.process.stop()

    def think(self, turn: Turn, deadline: float) -> SearchResult:
        if (early := self.process.read_line(0)) is not None:
            raise BotBroken(f"The program printed {quoted(early)} between turns. {LOG_ADVICE}")
        self.ask(turn)
        return self.wait_for_answer(turn, deadline)

    def ask(self, turn: Turn) -> None:
        self.process.send(turn_as_text(turn).encode() if self._wants_text else encode(turn) + b"\n")

    def answer_if_sound(self, turn: Turn) -> SearchResult | None:
        """It never waits. None unless all that it has written is one line with a legal move."""
        line, newline, rest = (self.process.peek() or b"").partition(b"\n")
        if newline and not rest:
            with contextlib.suppress(BotFault):
                answer = _read_answer(line.decode(errors="replace").strip(), turn.id)
                if isinstance(answer, Move) and _is_legal(answer.move, turn):
                    self.process.read_line(0)
                    return _result_of(answer)
        return None

    def wait_for_answer(self, turn: Turn, deadline: float) -> SearchResult:
        process = self.process
        line = process.read_line(due=deadline) or ""
        answer = _read_answer(line, turn.id)
        if isinstance(answer, Resign):
            raise BotFault(answer.reason or "The program resigned.")
        is_an_answer = answer.move != line or _is_legal(line, turn)  # a message is, whatever its move
        wait = 0 if is_an_answer else max(0, min(SECOND_LINE_SECONDS, (deadline - time.monotonic()) / 2))
        if (second := _next_line(process, wait)) is not None:
            raise BotBroken(f"The program printed {quoted(line)} and then {quoted(second)}. {LOG_ADVICE}")
        if not is_an_answer:
            raise OutOfStep(f"Its answer {quoted(line)} is no legal move. {LOG_ADVICE}", answer.move[:MAX_MOVE_LENGTH])
        return _result_of(answer)


_running: list[RunningProgram] = []  # this worker's one program


@dataclass(frozen=True, kw_only=True)
class LineProgram(OutsideBot):
    advice_if_late: ClassVar[str] = "Does it end each answer with a newline, and flush its standard output?"
    advice_if_slow_to_load: ClassVar[str] = "Does it print the line `ready`, and flush its standard output?"

    @abstractmethod
    def start_program(self) -> LineProcess: ...

    def warm_up(self) -> None:
        _running[:] = [RunningProgram(self.start_program())]

    def shut_down(self) -> None:
        while _running:
            _running.pop().stop()

    def think_and_measure(self, turn: Turn, deadline: float) -> SearchResult:
        return self.think(turn, deadline)  # the worker's processor time says nothing of the program's

    def think(self, turn: Turn, deadline: float) -> SearchResult:
        return _running[0].think(turn, deadline)


@dataclass(frozen=True, kw_only=True)
class ProgramBot(CommandBot, LineProgram):
    """Any program that reads turns on its standard input, and writes moves on its standard output."""

    kind = "program"


def _read_answer(line: str, turn_id: int) -> Move | Resign:
    """A message's `id` does not matter, since a program has one turn at a time."""
    if not line.startswith("{"):
        return Move(turn_id, line)
    try:
        keys: dict[str, Any] = msgspec.json.decode(line, type=dict)
        message = decode_from_bot(encode({"type": "move", **keys, "id": turn_id}).decode())
    except (msgspec.DecodeError, RecursionError):
        return Move(turn_id, line)
    except BadMessage as mistake:
        if mistake.salvaged is None:
            raise BotBroken(f"The program printed {quoted(line)}. {mistake} {LOG_ADVICE}") from None
        return mistake.salvaged
    return message if isinstance(message, Move | Resign) else Move(turn_id, line)


def _result_of(answer: Move) -> SearchResult:
    info = answer.info or Info()
    cpu_seconds = None if info.cpu_ms is None else info.cpu_ms / 1000
    return SearchResult(answer.move[:MAX_MOVE_LENGTH], info.value, info.nodes, info.depth, cpu_seconds)


def _is_legal(move: str, turn: Turn) -> bool:
    try:
        turn.read_move(move)
    except IllegalMove:
        return False
    return True


def _next_line(process: LineProcess, seconds: float) -> str | None:
    try:
        return process.read_line(seconds)
    except Ended:  # its answer stands; the next turn finds that it has gone
        return None
