"""The tournaments that may have pairs to analyse."""

import asyncio

from dicecup_server.store.tournaments import StoredTournament


class Backlog:
    def __init__(self) -> None:
        self._tournaments: dict[int, bool] = {}  # whether each is the ladder's; the one that has waited longest first
        self._added = asyncio.Event()

    def __len__(self) -> int:
        return len(self._tournaments)

    def add(self, tournament: int, on_ladder: bool = False) -> None:
        self._tournaments[tournament] = on_ladder
        self._added.set()

    def add_if_analysed(self, stored: StoredTournament) -> None:
        if stored.spec.settings.is_analysed:
            self.add(stored.spec.tournament, stored.on_ladder)

    async def take(self) -> int:
        """The ladder's give way to those that somebody has created, and may be waiting for."""
        while not self._tournaments:
            self._added.clear()
            await self._added.wait()
        tournament = min(self._tournaments, key=self._tournaments.__getitem__)
        del self._tournaments[tournament]
        return tournament
