"""Shares a cluster's slots among batches of pairs, and sizes each batch by time."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from dicecup_runner.description.bot import Bot
from dicecup_server.hosting.cluster.slot import Batch, Played
from dicecup_server.records.results import MatchRecord
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.tournaments.resources import Resources

BATCH_SECONDS = 1.0  # at least, so that the way there and back is little of it
BATCHES_A_SECOND = 40  # at most, so that the scheduler and the arena keep up with any number of slots
TIMES_ITS_LOADING = 10  # that a batch lasts, if its bots must be loaded anew for it
LONGEST_BATCH_SECONDS, MOST_PAIRS = 60, 250
GROWTH = 4  # from one batch of a pairing to the next, since its first pairs may have been short ones
MOST_FINDINGS = 2000  # pairs that wait for the analyst, before the slots wait too

_read_played = msgspec.msgpack.Decoder(Played).decode


@dataclass(eq=False)
class Slot:
    """One core of one machine."""

    machine: str
    play: Callable[[Batch], Awaitable[bytes | None]]  # None if it is lost meanwhile
    is_gone: bool = False
    last_bots: Sequence[str] = ()


@dataclass
class _Pace:
    """Of one pairing."""

    seconds_a_pair: float
    loading_seconds: float
    most_pairs: int


class Cluster:
    def __init__(self, bots: Mapping[str, Bot], resources: Resources) -> None:
        self._cores = {name: bot.cores_per_search for name, bot in bots.items()}
        self._on_change, self._findings = resources.changed.set, resources.findings
        self._sizes = defaultdict[str, int](int)  # by machine
        self._free: dict[str, list[Slot]] = {}  # likewise, of those that have any
        self._paces: dict[tuple[str, ...], _Pace] = {}
        self.slots = self._batches_out = 0

    def add(self, slots: Sequence[Slot]) -> None:
        self.slots += len(slots)
        for slot in slots:
            self._sizes[slot.machine] += 1
        self._give_back(slots)

    def remove(self, slots: Sequence[Slot]) -> None:
        self.slots -= len(slots)
        for slot in slots:
            slot.is_gone = True
            self._sizes[slot.machine] -= 1
            if slot in self._free.get(slot.machine, ()):
                self._take(slot)
        self._on_change()

    def room_for(self, bots: Sequence[str]) -> int:
        if not self._slots_for(bots) or (len(self._findings) > MOST_FINDINGS and self._batches_out):
            return 0
        if not (pace := self._paces.get(tuple(bots))):
            return 1
        seconds = max(BATCH_SECONDS, min(TIMES_ITS_LOADING * pace.loading_seconds, LONGEST_BATCH_SECONDS))
        pairs = max(seconds, self.slots / BATCHES_A_SECOND) / pace.seconds_a_pair
        return max(1, min(round(pairs), pace.most_pairs, MOST_PAIRS))

    def send(self, spec: TournamentSpec, fixtures: Sequence[Fixture]) -> Awaitable[list[list[MatchRecord]] | None]:
        slots = self._slots_for(bots := spec.seats(fixtures[0], 0))
        for slot in slots:
            self._take(slot)
        slots[0].last_bots, self._batches_out = bots, self._batches_out + 1
        batch = Batch(replace(spec, positions=()), fixtures, [*map(spec.start, fixtures)], slots[0].machine)
        return asyncio.ensure_future(self._played(batch, slots))

    async def _played(self, batch: Batch, slots: Sequence[Slot]) -> list[list[MatchRecord]] | None:
        """If this is cancelled, the slots are never free again, since a batch cannot be called off."""
        packed = await slots[0].play(batch)
        self._batches_out -= 1
        self._give_back(slots)
        if packed is None:
            return None
        played, bots = _read_played(packed), tuple(slots[0].last_bots)
        for pair, found in zip(played.pairs, played.findings, strict=False):
            self._findings[batch.spec.tournament, pair[0].pair] = pair, found
        seconds = max(played.seconds - played.loading_seconds, 1e-4) / len(played.pairs)
        pace = self._paces.setdefault(bots, _Pace(seconds, 0, 1))
        pace.seconds_a_pair += (seconds - pace.seconds_a_pair) / 4
        pace.loading_seconds += (played.loading_seconds - pace.loading_seconds) / 4
        pace.most_pairs = max(pace.most_pairs, GROWTH * len(played.pairs))
        return played.pairs

    def _slots_for(self, bots: Sequence[str]) -> list[Slot]:
        """All on one machine: as many as either bot has workers, or as the largest machine has. The first plays."""
        cores = max(self._cores[bot] for bot in bots)
        cores = min(cores, max(self._sizes.values(), default=1)) if cores > 1 else 1
        free = next((slots for slots in self._free.values() if len(slots) >= cores), [])
        return sorted(free, key=lambda slot: len({*bots} - {*slot.last_bots}))[:cores]  # where they are loaded

    def _take(self, slot: Slot) -> None:
        self._free[slot.machine].remove(slot)
        if not self._free[slot.machine]:
            del self._free[slot.machine]

    def _give_back(self, slots: Sequence[Slot]) -> None:
        for slot in slots:
            if not slot.is_gone:
                self._free.setdefault(slot.machine, []).append(slot)
        self._on_change()
