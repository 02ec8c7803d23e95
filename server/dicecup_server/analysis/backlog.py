"""The tournaments that may have pairs to analyse."""

import asyncio

from dicecup_server.store.tournaments import StoredTournament


class Backlog:
    def __init__(self) -> None:
        self._tournaments: dict[int, None] = {}  # the one that has waited longest first
        self._added = asyncio.Event()

    def __len__(self) -> int:
        return len(self._tournaments)

    def add(self, tournament: int) -> None:
        self._tournaments[tournament] = None
        self._added.set()

    def add_if_analysed(self, stored: StoredTournament) -> None:
        if stored.spec.settings.is_analysed:
            self.add(stored.spec.tournament)

    async def take(self) -> int:
        while not self._tournaments:
            self._added.clear()
            await self._added.wait()
        tournament = next(iter(self._tournaments))
        del self._tournaments[tournament]
        return tournament
