"""What each program has done, gathered from the stored matches that count for it."""

import heapq
import re
import statistics
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dicecup_protocol import load_game
from dicecup_protocol.forfeits import RESIGNED_BECAUSE
from dicecup_protocol.games.game import match_points
from dicecup_runner.description.bot import Bot
from dicecup_server.grading.marks import Figure
from dicecup_server.grading.record import Planned, Record
from dicecup_server.records.results import FORFEITS, MatchRecord
from dicecup_server.results.reader import Reader
from dicecup_server.results.source import every_pair
from dicecup_server.store.database import Database

WORST_MOVES = 5
RAISED_AT = re.compile(r"raised (\w+).* (\(.+, line \d+\))")
# What differs between two failures of one kind: quotations, and numbers other than those of a line or a status.
PARTICULARS = re.compile(r"'[^']*'|(?<!line )(?<!status )(?<!signal )(?<![:\d])\d+")


class Mistake(NamedTuple):
    loss: float  # in points, as if the cube were at 1
    match: MatchRecord
    number: int  # among the match's moves


class ForfeitedPair(NamedTuple):
    planned: Planned
    pair: int
    names: tuple[str, str]


@dataclass
class Account:
    times_ms: "array[float]" = field(default_factory=lambda: array("f"))
    forfeits: Counter[str] = field(default_factory=Counter)  # by kind
    first_forfeits: dict[str, MatchRecord] = field(default_factory=dict)
    forfeited_pairs: list[ForfeitedPair] = field(default_factory=list)
    worst_moves: list[Mistake] = field(default_factory=list)
    # By the yardstick's name and fingerprint: each pair's points a match.
    samples: defaultdict[tuple[str, str | None], list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, name: str, planned: Planned, pair: Sequence[MatchRecord]) -> None:
        for match in pair:
            own = {number: move for number, move in enumerate(match.moves) if move.bot == name}
            self.times_ms.extend(move.wall_ms for move in own.values() if move.wall_ms is not None)
            mistakes = (Mistake(move.normalised_loss or move.loss, match, at) for at, move in own.items() if move.loss)
            self.worst_moves = heapq.nlargest(WORST_MOVES, [*self.worst_moves, *mistakes], key=lambda each: each.loss)
        forfeited = [match for match in pair if match.ending in FORFEITS and match.winner != name]
        for match in forfeited:
            self.forfeits[kind := _kind_of_forfeit(match)] += 1
            self.first_forfeits.setdefault(kind, match)
        if forfeited:
            self.forfeited_pairs.append(ForfeitedPair(planned, pair[0].pair, pair[0].bots))
        if planned.yardstick:
            points = (m.adjusted_points[m.bots.index(name)] if m.adjusted_points else m.points_of(name) for m in pair)
            self.samples[pair[0].bots[0], planned.yardstick].append(statistics.fmean(points))

    @property
    def times(self) -> list[float | None]:
        """The median, the mean and the longest."""
        figures = statistics.median, statistics.fmean, max
        return [round(figure(self.times_ms), 2) if self.times_ms else None for figure in figures]


class Ledger:
    def __init__(self, record: Record) -> None:
        self._record, self._read = record, set[int]()
        self._accounts = defaultdict[tuple[str, str], Account](Account)
        self._most_points = match_points(load_game(record.state.settings.game, record.state.settings.rules))
        self.replaced_pairs: list[tuple[Planned, list[MatchRecord]]] = []

    async def catch_up(self) -> "Ledger":
        """With the tournaments that have ended since."""
        replaced = self._record.replaced
        for planned in self._record.stored:
            if planned.is_over and planned.number and planned.number not in self._read:
                self._read.add(planned.number)
                async with Database(self._record.location) as database:
                    async for pair in every_pair(Reader(database), planned.number):
                        if (planned.number, pair[0].pair) in replaced:
                            self.replaced_pairs.append((planned, pair))
                        else:
                            self._add(planned, pair)
        return self

    def of(self, name: str, program: str) -> Account:
        return self._accounts[name, program]

    def figure(self, name: str, program: str, yardstick: Bot) -> Figure:
        return Figure.of(self.of(name, program).samples[yardstick.name, yardstick.fingerprint], self._most_points)

    def _add(self, planned: Planned, pair: list[MatchRecord]) -> None:
        for name in pair[0].bots[bool(planned.yardstick) :]:
            if planned.latecomer in (None, program := planned.programs[name]):
                self.of(name, program).add(name, planned, pair)


def _kind_of_forfeit(match: MatchRecord) -> str:
    """A resignation stands for every exception, crash and limit. Those are told apart by what they say."""
    cause = (match.reason or "").partition(RESIGNED_BECAUSE)[2]
    return f"{match.ending} {found.groups() if (found := RAISED_AT.search(cause)) else PARTICULARS.sub('', cause)}"
