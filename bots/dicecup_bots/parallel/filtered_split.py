"""The champion's slow stages, with the opponent's rolls shared among workers."""

import asyncio
import time
from pathlib import Path
from typing import NamedTuple

from dicecup_bots.backgammon.filtered import OUTCOMES, Ranking, lookahead
from dicecup_client.executor import Executor
from dicecup_protocol import Turn


async def go_on_in_parallel(
    ranking: Ranking, turn: Turn, weights: Path | None, executor: Executor, workers: int
) -> None:
    workers = min(workers, len(OUTCOMES))
    ranking.pace = ranking.pace[0], ranking.pace[1] / workers
    while task := ranking.next_task():
        start, (play, depth) = time.monotonic(), task
        work = turn.rules, weights, turn.legal[play].position, depth, ranking.deadline
        shares = await asyncio.gather(*(executor.submit(_share, *work, OUTCOMES[n::workers]) for n in range(workers)))
        ranking.nodes += sum(share.nodes for share in shares)
        ranking.cpu_seconds += sum(share.cpu_seconds for share in shares)
        if any(share.stopped for share in shares):
            break
        ranking.record([shares[n % workers].values[n // workers] for n in OUTCOMES], time.monotonic() - start)


class _Share(NamedTuple):
    values: list[float]
    stopped: bool
    nodes: int
    cpu_seconds: float


def _share(rules: str, weights: Path | None, position: str, depth: int, deadline: float, outcomes: range) -> _Share:
    cpu_start, search = time.process_time(), lookahead(rules, weights)
    search.begin(deadline)
    values = search.roll_values(position, depth, outcomes)
    return _Share(values, search.stopped, search.nodes, time.process_time() - cpu_start)
