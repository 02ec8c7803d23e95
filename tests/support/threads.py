"""Threads in place of worker processes, where a test is about a search and not about a pool."""

import asyncio
import math
from concurrent.futures import ThreadPoolExecutor

from dicecup_bots.catalog import parse_bot


class Threads:
    def __init__(self, count):
        self.tasks, self._executor = 0, ThreadPoolExecutor(count)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._executor.shutdown()

    def submit(self, function, *arguments):
        self.tasks += 1
        return asyncio.wrap_future(self._executor.submit(function, *arguments))


async def choice_of(description, turn):
    bot = parse_bot(description).built()
    with Threads(bot.cores_per_search) as executor:
        return await bot.choose(turn, math.inf, executor)
