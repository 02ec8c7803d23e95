"""The process that judges guests' matches. It is started when it is needed, and has the lowest priority."""

import asyncio
import os
from functools import partial

from dicecup_runner.processes.workers import Pool
from dicecup_server.analysis.judging import MatchAnalyses, analyse_matches, transcript_of
from dicecup_server.records.results import MatchRecord

NICENESS = 19
TASK_SECONDS = 180  # long, since on a busy machine it gets little of a core
IDLE_SECONDS = 300


class GuestJudge:
    def __init__(self) -> None:
        self._pool = Pool(partial(os.nice, NICENESS), 1)
        self._one_at_a_time = asyncio.Lock()
        self._idle: asyncio.TimerHandle | None = None

    async def analyse(self, game: str, rules: str, match: MatchRecord) -> MatchAnalyses:
        async with self._one_at_a_time:
            if self._idle:
                self._idle.cancel()
            try:
                await self._pool.start()
                work = self._pool.submit(analyse_matches, game, rules, [transcript_of(match)])
                return await asyncio.wait_for(work, TASK_SECONDS)
            except BaseException:
                self.close()
                raise
            finally:
                self._idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.close)

    def close(self) -> None:
        self._pool.kill()
