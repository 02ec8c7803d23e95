"""The champion's slow stages, with the opponent's rolls shared among workers."""

import asyncio
import time
from pathlib import Path
from typing import NamedTuple

from dicecup_bots.backgammon.cube.search import OUTCOMES
from dicecup_bots.backgammon.filtered import Ranking, RollValues, begin_at, lookahead_for, roll_values
from dicecup_protocol import Turn
from dicecup_runner.processes.executor import Executor


async def go_on_in_parallel(
    ranking: Ranking, turn: Turn, weights: Path | None, executor: Executor, workers: int
) -> None:
    workers = min(workers, len(OUTCOMES))
    ranking.pace = ranking.pace._replace(seconds=ranking.pace.seconds / workers)
    while task := ranking.next_task():
        start, (play, depth) = time.monotonic(), task
        work = turn, weights, turn.legal[play].position, depth, ranking.deadline, ranking.nodes_left / len(OUTCOMES)
        shares = await asyncio.gather(*(executor.submit(_share, *work, OUTCOMES[n::workers]) for n in range(workers)))
        ranking.cpu_seconds += sum(share.cpu_seconds for share in shares)
        rolls = [shares[n % workers].values[n // workers] for n in OUTCOMES]
        nodes, stopped = sum(share.nodes for share in shares), any(share.stopped for share in shares)
        ranking.record(rolls, time.monotonic() - start, nodes, stopped)


class _Share(NamedTuple):
    values: RollValues
    stopped: bool
    nodes: int
    cpu_seconds: float


def _share(
    turn: Turn, weights: Path | None, position: str, depth: int, deadline: float, nodes_a_roll: float, outcomes: range
) -> _Share:
    cpu_start, search = time.process_time(), lookahead_for(turn, weights)
    begin_at(depth, search, deadline, nodes_a_roll * len(outcomes))
    values = roll_values(search, position, depth, outcomes)
    return _Share(values, search.stopped, search.nodes, time.process_time() - cpu_start)
