"""A bot that answers one turn at a time, whatever becomes of its processes.

Every command runs every bot through this, so the timer, the restart and the forfeit are written once.
"""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import msgspec

from dicecup_protocol import DicecupError, Turn, load_game
from dicecup_protocol.forfeits import Forfeit, accepted, charged_by_own_account
from dicecup_protocol.games.decisions import position_option
from dicecup_protocol.games.game import roll_as_text
from dicecup_protocol.messages import A_DAY_MS, DEFAULT_LAG_SECONDS, DEFAULT_MOVE_SECONDS, Ending, Move, Resign
from dicecup_runner.description.bot import Bot, OutsideBot, Processes, SearchResult
from dicecup_runner.faults import BotBroken, BotFault, Edited, OutOfStep, naming
from dicecup_runner.in_workers import InWorkers
from dicecup_runner.limits import STARVED_SECONDS, STARVED_TIMES
from dicecup_runner.processes.clock import Clock
from dicecup_runner.processes.commands import join_command
from dicecup_runner.processes.stopwatch import Stopwatch, Times
from dicecup_runner.processes.workers import Pool
from dicecup_runner.source.building import in_background
from dicecup_runner.turn_time import deadline_of, info_of, move_of, seconds_to_give_up

logger = logging.getLogger(__name__)


LOOK_MS = 40
SLOW_SECONDS = 10


class Answered(NamedTuple):
    result: SearchResult  # whose move is legal, and in its own spelling
    ms: float


class Runner:
    def __init__(
        self,
        bot: Bot,
        lag: float = DEFAULT_LAG_SECONDS,
        clock: Clock | None = None,
        niceness: int = 0,
        shared_files: Sequence[int] = (),
    ) -> None:
        """Its workers have the `shared_files` open as well."""
        self.bot, self.lag = bot, lag
        self.core: int | None = None  # that a sandbox keeps to
        self.is_loaded = False
        self.loading_seconds = 0.0  # in all
        self._clock, self._niceness, self._shared_files = clock or Clock(), niceness, shared_files
        self._processes: Processes | None = None
        self.stopwatch = Stopwatch(lambda: self.pids, bot.cores_per_search, self._clock)
        self._overrun: Times | None = None  # when it was given up
        self._wanted_until_ms = math.inf

    async def __aenter__(self) -> Self:
        with naming(self.bot.name):
            await self.start()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.stop()

    @property
    def pids(self) -> list[int]:
        return self._processes.pids if self._processes else []

    @property
    def pool(self) -> Pool:
        assert isinstance(self._processes, InWorkers)
        return self._processes.pool

    def check(self) -> int:
        """Holds it to its limits, and returns the bytes of memory that count against them."""
        return self._processes.check() if self._processes else 0

    async def start(self) -> None:
        """Unless it is loaded. Raises BotFault."""
        if self.is_loaded:
            return
        await self.stop()
        if not self.bot.fingerprint and not self.bot.trial_notes:
            self.bot = await in_background(self.bot.built)
        bot, start = self.bot, time.monotonic()
        self._processes = bot.new_processes() or InWorkers(bot, self._niceness, self._shared_files)
        self._keep_to_core(self._processes)
        slow = asyncio.get_running_loop().call_later(SLOW_SECONDS, logger.warning, "%s is still loading.", bot.name)
        try:
            with self.timing(bot.load_seconds):
                await self._processes.start()
        except BaseException as fault:
            self._processes.kill()
            if isinstance(fault, BotFault) and self._overrun:
                reason = f"It had not loaded after {bot.load_seconds:g} s. {bot.advice_if_slow_to_load}"
                raise BotFault(
                    reason.strip() + "\nIf it needs longer, set ready_within." * isinstance(bot, OutsideBot)
                ) from None
            raise
        finally:
            slow.cancel()
            self.loading_seconds += time.monotonic() - start
        self.is_loaded = True

    async def stop(self) -> None:
        processes, self._processes, self.is_loaded = self._processes, None, False
        if processes:
            await processes.stop()

    async def answer(self, turn: Turn) -> Move | Resign:
        """It is first started, off the clock, if need be. Whatever goes wrong costs it this match, and no other."""
        return (await self._think(turn))[0]

    async def ask(self, turn: Turn, seconds: float | None = None) -> Answered:
        """For a command without a referee. A forfeit is raised as DicecupError.

        Without `seconds`, a built-in bot has as long as it takes, and any other as long as in a tournament.
        """
        if (
            seconds := self.bot.move_time
            or seconds
            or (DEFAULT_MOVE_SECONDS if isinstance(self.bot, OutsideBot) else None)
        ):
            turn = msgspec.structs.replace(turn, time_ms=round(1000 * seconds))
        answer, result = await self._think(turn)
        try:
            play = accepted(turn, answer, charged_by_own_account(answer), 1000 * self.lag)
        except Forfeit as forfeit:
            advice = " Give --move-time for more." * (forfeit.ending is Ending.TIMEOUT)
            raise DicecupError(forfeit.reason(self.bot.name, turn) + advice) from None
        assert result
        assert answer.info
        result.move = play.move
        return Answered(result, answer.info.think_ms or 0.0)

    def hurry(self, seconds: float) -> None:
        """The turn in hand is no longer wanted, and is given up after so long at most."""
        self._wanted_until_ms = min(self._wanted_until_ms, self._clock.now_ms() + 1000 * seconds)

    @contextlib.contextmanager
    def timing(self, seconds: float, late_ms: float = 0.0) -> Iterator[None]:
        """Within it, the bot is held to its limits, and is killed once it has been charged for so many seconds."""
        clock, most_ms = self._clock, 1000 * (STARVED_TIMES * seconds + STARVED_SECONDS)
        alarm = 0

        def look() -> None:
            nonlocal alarm
            self.check()
            times, now_ms = self.stopwatch.times(), clock.now_ms()
            if now_ms > started_ms + most_ms:
                times.charged_ms = times.wall_ms
            if self._processes and (times.charged_ms > 1000 * seconds or now_ms > self._wanted_until_ms):
                self._overrun, self.is_loaded = times, False
                self._processes.kill()
            alarm = clock.set_alarm(now_ms + LOOK_MS, look)

        with clock.running():
            self._overrun, self._wanted_until_ms, started_ms = None, math.inf, clock.now_ms()
            self.stopwatch.start(late_ms)
            alarm = clock.set_alarm(started_ms + LOOK_MS, look)
            try:
                yield
            finally:
                clock.cancel_alarm(alarm, look)

    def reply_after(self, turn: Turn, fault: BotFault, times: Times, cpu_ms: float | None = None) -> Move | Resign:
        """Logs the whole fault, with a command that repeats it."""
        if isinstance(fault, BotBroken):
            self.is_loaded = False
        if self._overrun:
            times = self._overrun
            fault = BotBroken(f"It was still at a turn whose time was over. {self.bot.advice_if_late}".strip())
        self._overrun = None
        if not self.bot.is_a_strangers and (turn.match or fault.reason != str(fault)):  # or the error says all
            logger.error("%s failed a turn. %s%s", self.bot.name, fault, _how_to_repeat(self.bot, turn))
        if isinstance(fault, OutOfStep):
            return Move(turn.id, fault.answer, info_of(times, cpu_ms))
        return Resign(turn.id, fault.reason, info_of(times, cpu_ms))

    async def _think(self, turn: Turn) -> tuple[Move | Resign, SearchResult | None]:
        try:
            await self.start()
        except BotFault as fault:
            self._overrun = None
            return self.reply_after(turn, fault, Times(0, 0)), None
        assert self._processes
        self._keep_to_core(self._processes)
        with self.timing(seconds_to_give_up(turn.time_ms, self.lag)):
            try:
                result = await self._processes.think(turn, deadline_of(turn))
                return move_of(turn, result, self._overrun or self.stopwatch.times(), self.stopwatch), result
            except Edited:
                self.is_loaded = False
            except BotFault as fault:
                return self.reply_after(turn, fault, self.stopwatch.times(), self.stopwatch.cpu_ms), None
            except BaseException:
                self.is_loaded = False  # a running search cannot be called off, and would hold up the next turn
                raise
        return await self._think(turn)

    def _keep_to_core(self, processes: Processes) -> None:
        if self.core is not None:
            processes.keep_to(self.core)


def _how_to_repeat(bot: Bot, turn: Turn) -> str:
    if not turn.match:  # it has been asked for by itself
        return ""
    roll = ["--roll", roll_as_text(turn.dice)] if turn.dice else []
    position = position_option(load_game(turn.game, turn.rules), turn.situation)
    situation = "--game", turn.game, "--rules", turn.rules, f"--position={position}", *roll
    clock = ["--move-time", f"{turn.time_ms / 1000:g}"] if 0 < turn.time_ms < A_DAY_MS else []
    return f"\nTo see it again: {join_command(['dicecup', 'hint', bot.description, *situation, *clock])}"
