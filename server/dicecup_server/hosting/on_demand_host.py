"""Runs many bots for a private arena: one pair to a core, and no more of them in memory than fit."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NoReturn

import psutil

from dicecup_client.bot import available_cores
from dicecup_client.client import Client
from dicecup_client.workers import LOAD_SECONDS
from dicecup_protocol.addresses import ArenaAddress
from dicecup_server.analysis.analyst import local_workers
from dicecup_server.analysis.core_budget import CoreBudget
from dicecup_server.hosting.host import Watcher, cores_per_search
from dicecup_server.hosting.on_demand import Loan, OnDemandPlayer, Runner
from dicecup_server.hosting.submissions.process_limits import CHECK_SECONDS
from dicecup_server.tournaments.resources import Resources

# For the bots that are not playing. Beyond either, the one that has been idle longest is stopped.
IDLE_BYTES, IDLE_BOTS = 900 * 2**20, 150
IDLE_CHECKS_A_STEP = 2


def usable_cores() -> list[int]:
    ours = psutil.Process()
    return list(ours.cpu_affinity()) if hasattr(ours, "cpu_affinity") else list(range(available_cores()))


@dataclass
class _Pair:
    loans: list[Loan]
    is_void: bool = False

    async def settle(self) -> None:
        for loan in self.loans:
            await loan.settle()


class OnDemandHost:
    def __init__(self, players: Mapping[str, OnDemandPlayer], game: str) -> None:
        self._players, self._game, self._free_cores = players, game, usable_cores()
        self._playing: set[Runner] = set()
        self._idle: dict[Runner, int] = {}  # with the bytes of each, the longest idle first
        budget = CoreBudget((changed := asyncio.Event()).set)
        budget.limit(len(self._free_cores), cores_per_search({name: each.bot for name, each in players.items()}))
        self._has_made_room = False
        self.resources = Resources(
            changed,
            budget,
            local_workers(niceness=2),
            self._hosting,
            lambda bot: LOAD_SECONDS,
            lambda: self._has_made_room,
        )

    @contextlib.asynccontextmanager
    async def connected(self, url: str, tokens: Mapping[str, str]) -> AsyncIterator[list[Watcher]]:
        address = ArenaAddress(url)
        clients = [
            asyncio.create_task(Client([player], address, tokens[name], [self._game], arena_is_there=True).run())
            for name, player in self._players.items()
        ]

        async def watch_clients() -> None:
            for client in (await asyncio.wait(clients, return_when=asyncio.FIRST_COMPLETED))[0]:
                client.result()

        try:
            yield [watch_clients, self._watch_runners]
        finally:
            for client in clients:
                client.cancel()
            await asyncio.gather(*(player.stop() for player in self._players.values()))

    @contextlib.contextmanager
    def _hosting(self, matches: Collection[str], bots: Collection[str]) -> Iterator[_Pair]:
        with contextlib.ExitStack() as stack:
            stack.callback(self._free_cores.append, core := self._free_cores.pop())
            loans = [stack.enter_context(self._players[bot].lent(matches, core)) for bot in bots]
            for loan in loans:
                self._idle.pop(loan.runner, None)
                self._playing.add(loan.runner)
                stack.callback(self._put_aside, loan.runner)
            yield _Pair(loans)

    def _put_aside(self, runner: Runner) -> None:
        self._playing.remove(runner)
        self._idle[runner] = runner.check()

    async def _watch_runners(self) -> NoReturn:
        """Those that play are checked at every step, and the idle ones in turn."""
        unchecked: list[Runner] = []
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            for runner in self._playing:
                runner.check()
            unchecked = unchecked or list(self._idle)
            for runner in self._idle.keys() & unchecked[:IDLE_CHECKS_A_STEP]:
                self._idle[runner] = runner.check()
            del unchecked[:IDLE_CHECKS_A_STEP]
            while len(self._idle) > IDLE_BOTS or sum(self._idle.values()) > IDLE_BYTES:
                del self._idle[runner := next(iter(self._idle))]
                self._has_made_room = True
                await runner.stop()
