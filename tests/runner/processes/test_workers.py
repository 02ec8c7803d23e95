import asyncio
import os
from functools import partial

import pytest

from dicecup_runner.processes.executor import WorkerDied
from dicecup_runner.processes.workers import Pool


async def test_each_worker_has_its_own_group_but_shares_our_session_so_that_niceness_counts():
    pool = Pool(os.getpid, 2)
    await pool.start()
    try:
        assert len({os.getpgrp(), *await pool.on_every_worker(os.getpgrp)}) == 3
        assert await pool.on_every_worker(partial(os.getsid, 0)) == [os.getsid(0)] * 2
    finally:
        pool.kill()


async def test_tasks_wait_for_a_free_worker_and_large_results_and_exceptions_come_back():
    pool = Pool(os.getpid, 1)
    await pool.start()
    try:
        assert await asyncio.gather(*(pool.submit(bytes, size) for size in (3_000_000, 1))) == [bytes(3_000_000), b"\0"]
        with pytest.raises(ZeroDivisionError):
            await pool.submit(divmod, 1, 0)
        outcomes = await asyncio.gather(pool.submit(os._exit, 1), pool.submit(int), return_exceptions=True)
        assert [*map(type, outcomes)] == [WorkerDied] * 2
    finally:
        pool.kill()
