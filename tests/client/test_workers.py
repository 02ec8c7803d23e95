import os
from functools import partial

from dicecup_bots.pool import Pool


async def test_each_worker_has_its_own_group_but_shares_our_session_so_that_niceness_counts():
    pool = Pool("the test", os.getpid, 2)
    try:
        assert len({os.getpgrp(), *await pool.on_every_worker(os.getpgrp)}) == 3
        assert await pool.on_every_worker(partial(os.getsid, 0)) == [os.getsid(0)] * 2
    finally:
        pool.kill()
