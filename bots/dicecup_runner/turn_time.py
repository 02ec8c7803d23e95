"""How long a bot may think on a turn, and its account of how long it did."""

import math
import time

from dicecup_protocol.messages import A_DAY_MS, LEAST_FORGIVEN_MS, Info, Move, Turn, rounded_ms
from dicecup_runner.description.bot import SearchResult
from dicecup_runner.processes.stopwatch import Stopwatch, Times

# A search stops a tenth of the turn's time early, within these bounds, to leave time for the way back.
MARGIN_SECONDS = (0.025, 0.25)
# A search is given up when it has overrun by half of its time, or by this much if that is more.
LEAST_OVERRUN_SECONDS = 0.25
# One whose answer is no longer wanted is given up sooner: in any case, and if another turn is waiting.
WITHDRAWN_SECONDS, IN_THE_WAY_SECONDS = 2.0, 0.02


def deadline_of(turn: Turn) -> float:
    """On the clock of `time.monotonic`, which one machine's processes share."""
    if turn.time_ms == A_DAY_MS:
        return math.inf
    seconds = turn.time_ms / 1000
    return time.monotonic() + seconds - min(max(seconds / 10, MARGIN_SECONDS[0]), MARGIN_SECONDS[1], seconds / 2)


def sooner(deadline: float, seconds: float | None) -> float:
    """The turn's deadline, or the end of the bot's own time for a move if that comes first."""
    return min(deadline, math.inf if seconds is None else time.monotonic() + seconds)


def seconds_to_give_up(time_ms: int, lag: float) -> float:
    return time_ms / 1000 + max(time_ms / 2000, LEAST_OVERRUN_SECONDS, lag)


def move_of(turn: Turn, result: SearchResult, times: Times, stopwatch: Stopwatch) -> Move:
    cpu_ms = None if result.cpu_seconds is None else 1000 * result.cpu_seconds
    if times.charged_ms > turn.time_ms:  # a forfeit keeps what was measured, whatever the bot says
        cpu_ms = stopwatch.cpu_ms or cpu_ms
    value = None if result.value is None else float(result.value)
    return Move(turn.id, result.move, info_of(times, cpu_ms, result.nodes, result.depth, value))


def info_of(
    times: Times, cpu_ms: float | None, nodes: int | None = None, depth: int | None = None, value: float | None = None
) -> Info:
    forgiven_ms = times.wall_ms - times.charged_ms
    forgiven = rounded_ms(forgiven_ms) if forgiven_ms > LEAST_FORGIVEN_MS else None
    return Info(rounded_ms(times.wall_ms), cpu_ms and rounded_ms(cpu_ms), nodes, depth, value, forgiven)
