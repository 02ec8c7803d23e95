"""Any backgammon engine that speaks UBGI 0.1 or 0.2, a line protocol on its standard input and output.

Real engines compare whole lines, whatever the specifications allow. So each line is sent in its plainest form.
"""

import contextlib
import itertools
import logging
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from dicecup_protocol import DicecupError, Game, Turn
from dicecup_protocol.errors import quoted
from dicecup_protocol.games.game import MAX_MOVE_LENGTH
from dicecup_protocol.messages import MOST_DEPTH, MOST_NODES
from dicecup_runner.description.bot import SearchResult
from dicecup_runner.description.setting_values import Seconds
from dicecup_runner.faults import BotBroken, BotFault
from dicecup_runner.kinds.command_bot import CommandBot
from dicecup_runner.processes.line_process import LineProcess
from dicecup_runner.source.fingerprint import Part

logger = logging.getLogger(__name__)

OPTION_PREFIX = "option."
SET_OPTION = {"0.1": "setoption name {} value {}", "0.2": "set {} {}"}
# From UBGI 0.1. 0.2 has no word for the rules, but its engines still take this one.
SESSIONS = {"money": "newsession type money jacoby off", "one-point": "newsession type match length 1"}
TIME_SHARE = 0.8  # of what is left, that a bot with a `time` is offered at most
MOST_LINES_KEPT = 1000


class EngineRefused(BotBroken):
    pass


class Engine:
    def __init__(self, process: LineProcess) -> None:
        self.process = process
        self.version = "0.1"
        self.takes_movetime = True  # until it refuses one
        self.rules: str | None = None  # that it was last told
        self.matches: list[str] = []  # the last two

    def ask(self, lines: list[str], answers: Collection[str]) -> list[list[str]]:
        """The words of each line, up to the first that starts with one of `answers`."""
        self.process.send("".join(f"{line}\n" for line in lines).encode())
        heard = list[list[str]]()
        while not heard or heard[-1][0] not in answers:
            line = self.process.read_line() or ""
            heard[MOST_LINES_KEPT - 1 :] = [line.split()]  # appends, or once it is full replaces the last
            if heard[-1][0] == "error":
                sent = [each for each in lines if each != "isready"] or lines
                raise EngineRefused(f"The engine answered {quoted(line, 200)} to {quoted('; '.join(sent), 200)}.")
        return heard

    def tell(self, lines: list[str]) -> None:
        """`isready` shows whether it took them, and drops what is left of its last answer."""
        self.ask([*lines, "isready"], {"readyok"})


_engines: list[Engine] = []  # this worker's one


@dataclass(frozen=True, kw_only=True)
class UbgiBot(CommandBot):
    """Any backgammon engine that speaks UBGI 0.1 or 0.2; option.NAME=VALUE sets one of its options."""

    kind = "ubgi"
    knows_cube = False
    games = ("backgammon",)
    advice_if_late = "UBGI gives an engine no clock; lower its depth with option.NAME=VALUE, or raise --move-time."
    advice_if_slow_to_load = "Does it answer `ubgi` with `ubgiok` and `isready` with `readyok`, and flush?"

    time: Seconds = None

    @classmethod
    def takes(cls, key: str) -> bool:
        return key.startswith(OPTION_PREFIX) and key != OPTION_PREFIX

    def check_game(self, game: Game) -> None:
        if game.cube_rules:
            raise DicecupError(
                f"{self.name} cannot play {game.rules} rules: UBGI can ask for a double, but not a take."
            )
        super().check_game(game)

    def identity(self) -> Iterator[Part]:
        yield from super().identity()
        yield f"time={self.time}"

    def warm_up(self) -> None:
        _engines[:] = [engine := Engine(self.start_program())]
        try:
            greeting = engine.ask(["ubgi"], {"ubgiok"})
            engine.version = next((" ".join(words[1:]) for words in greeting if words[0] == "proto"), "0.1")
            if engine.version not in SET_OPTION:
                raise BotFault(f"It speaks UBGI {quoted(engine.version)}, and Dicecup only 0.1 and 0.2.")
            for key, text, _ in self.extra:
                if not (key + text).isprintable():
                    raise BotFault(f"Its setting {quoted(key)} must be one line of printable text.")
                engine.tell([SET_OPTION[engine.version].format(key.removeprefix(OPTION_PREFIX), text)])
            engine.tell([])
            if self.time and engine.version != "0.1":
                self._do_without_movetime(engine)
        except BotFault as fault:
            self.shut_down()
            raise BotFault(f"{self.name} could not be started. {fault}") from None

    def shut_down(self) -> None:
        while _engines:
            _engines.pop().process.stop(b"quit\n")

    def think_and_measure(self, turn: Turn, deadline: float) -> SearchResult:
        return self.think(turn, deadline)  # the worker's processor time says nothing of the engine's

    def think(self, turn: Turn, deadline: float) -> SearchResult:
        engine = _engines[0]
        if turn.rules != engine.rules:
            self._tell_rules(engine, turn.rules)
        # The two matches of a pair take turns on one engine, so only the first sight of one is a new game.
        is_new = turn.match not in engine.matches
        engine.matches = [*engine.matches[-1:], turn.match] if is_new else engine.matches
        situation = [f"position gnubgid {turn.position}", "dice {} {}".format(*turn.dice)]
        engine.tell(["newgame", *situation] if is_new else situation)
        *info, (form, *answer) = self._go(engine, deadline)
        moves = {play.position: play.move for play in turn.legal} if form == "bestmoveid" else {}
        move = moves.get("".join(answer)) or " ".join(answer)[:MAX_MOVE_LENGTH] or "pass"
        return SearchResult(
            move, nodes=_last_count(info, "nodes", MOST_NODES), depth=_last_count(info, "depth", MOST_DEPTH)
        )

    def _go(self, engine: Engine, deadline: float) -> list[list[str]]:
        answers = {"bestmove", "bestmoveid"}
        if self.time and engine.takes_movetime:
            milliseconds = max(1, int(1000 * min(self.time, TIME_SHARE * (deadline - time.monotonic()))))
            with contextlib.suppress(EngineRefused):
                return engine.ask([f"go role chequer movetime {milliseconds}"], answers)
            self._do_without_movetime(engine)
        return engine.ask(["go"], answers)

    def _do_without_movetime(self, engine: Engine) -> None:
        """UBGI 0.2 has none, and those of its engines that take the word ignore it."""
        engine.takes_movetime = False
        logger.warning(
            "The engine of %s takes no movetime, so its `time` has no effect; set its depth, as with %s.",
            self.name,
            "option.Ply=2" if engine.version == "0.1" else "option.engine.ply=2",
        )

    def _tell_rules(self, engine: Engine, rules: str) -> None:
        """One that knows no sessions has no Jacoby rule either, and plays for money."""
        engine.rules, engine.matches = rules, []
        try:
            engine.tell([SESSIONS[rules]])
        except EngineRefused:
            engine.ask([], {"readyok"})
            if rules != "money":
                logger.warning(
                    "The engine of %s cannot be told of %s rules, so it plays for gammons.", self.name, rules
                )


def _last_count(lines: list[list[str]], key: str, most: int) -> int | None:
    """From lines such as `info depth 2 nodes 1200`."""
    pairs = (pair for words in reversed(lines) if words[0] == "info" for pair in itertools.pairwise(words))
    counts = (int(count) for word, count in pairs if word == key and count.isdecimal() and len(count) < 20)
    return next((count for count in counts if count <= most), None)
