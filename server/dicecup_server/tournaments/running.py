"""One tournament in progress: which of its pairs can start, and what it is waiting for."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from dicecup_protocol.errors import listed
from dicecup_server.arena.lobby import Lobby
from dicecup_server.referee import Referee
from dicecup_server.store.tournaments import StoredTournament
from dicecup_server.terms import Fixture, Terms
from dicecup_server.tournaments.pair_queue import PairQueue
from dicecup_server.tournaments.schedule import Schedule

FAULTS_BEFORE_PAUSING = 3


@dataclass(eq=False)
class Run:
    stored: StoredTournament
    queue: PairQueue
    lobby: Lobby
    absent_after: float
    stage: int  # the one that is being played
    paused: bool = False
    playing: int = 0
    tasks: set[asyncio.Task[None]] = field(default_factory=set)  # pairs being played or saved
    referees: dict[int, Referee] = field(default_factory=dict)  # of those pairs, by number
    faults: list[str] = field(default_factory=list)  # our own bugs
    stuck_since: float | None = None  # on the loop's clock: since when only pairs of absent bots have been left
    calling_off: bool = False  # those pairs are being forfeited
    given_up: set[str] = field(default_factory=set)  # forfeited as absent, and not seen since

    @property
    def terms(self) -> Terms:
        return self.stored.terms

    @property
    def schedule(self) -> Schedule:
        return Schedule(len(self.terms.bots), self.terms.settings)

    @property
    def patience(self) -> float:
        """Later stages do not wait again for the same bots."""
        return 0 if self.given_up and self.given_up.issuperset(self.absentees()) else self.absent_after

    @property
    def is_faulty(self) -> bool:
        return len(self.faults) >= FAULTS_BEFORE_PAUSING

    @property
    def may_start_a_pair(self) -> bool:
        concurrency = self.terms.settings.concurrency
        has_room = concurrency is None or self.playing < concurrency
        return has_room and bool(self.queue) and not self.paused and not self.calling_off

    def next_among_free(self, reserved: Collection[str]) -> Fixture | None:
        return self._next_among(lambda bot, game: bot not in reserved and self.lobby.has_room(bot, game))

    def next_among_present(self) -> Fixture | None:
        return self._next_among(self.lobby.is_present)

    def absentees(self) -> list[str]:
        waiting = (self.terms.bots[place] for place in self.queue.entrants())
        return [bot for bot in waiting if not self.lobby.is_present(bot, self.terms.game.name)]

    def note(self) -> str | None:
        if self.paused and self.is_faulty:
            return f"Paused by a fault in the arena ({self.faults[-1]}); its log has the details."
        if self.stuck_since is None or self.paused or not (absentees := self.absentees()):
            return None
        left = max(0, self.stuck_since + self.patience - asyncio.get_running_loop().time())
        return f"Waiting for {listed(absentees, 5)} to connect; the pairs left are forfeited in {left:.0f} s."

    def _next_among(self, able: Callable[[str, str], bool]) -> Fixture | None:
        game = self.terms.game.name
        return self.queue.earliest([place for place, bot in enumerate(self.terms.bots) if able(bot, game)])
