"""How long a bot may think on a turn, and its account of how long it did."""

import time

from dicecup_client.bot import SearchResult
from dicecup_client.deadline import Deadline
from dicecup_protocol.messages import Info, Move, Turn

# A search stops a tenth of the turn's time early, within these bounds, to leave time for the way back.
MARGIN_SECONDS = (0.025, 0.25)
# A search is given up when it has overrun by half of its time, or by this much if that is more.
LEAST_OVERRUN_SECONDS = 0.25
# One whose answer is no longer wanted is given up sooner: in any case, and if another turn is waiting.
WITHDRAWN_SECONDS, IN_THE_WAY_SECONDS = 2.0, 0.02


def deadline_of(turn: Turn, least_margin: float = MARGIN_SECONDS[0]) -> Deadline:
    seconds = turn.time_ms / 1000
    return Deadline.after(seconds - min(max(seconds / 10, least_margin), MARGIN_SECONDS[1], seconds / 2))


def seconds_to_give_up(time_ms: int) -> float:
    return time_ms / 1000 + max(time_ms / 2000, LEAST_OVERRUN_SECONDS)


def move_of(turn: Turn, result: SearchResult, start: float) -> Move:
    think_ms = round(1e6 * (time.monotonic() - start)) / 1000
    cpu_ms = None if result.cpu_seconds is None else round(1e6 * result.cpu_seconds) / 1000
    value = None if result.value is None else float(result.value)
    return Move(turn.id, result.move, Info(think_ms, cpu_ms, result.nodes, result.depth, value))
