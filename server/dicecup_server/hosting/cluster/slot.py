"""The process on one core of a cluster. It referees, plays and judges one batch of pairs at a time."""

import asyncio
import itertools
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import uvloop

from dicecup_runner.description.bot import Bot
from dicecup_runner.faults import naming
from dicecup_server.analysis.judging import analyse_matches, transcript_of
from dicecup_server.hosting.host import Host
from dicecup_server.records.results import MatchRecord, Program
from dicecup_server.referee.pair import RunnerSide, play_pair
from dicecup_server.referee.referee import Referee
from dicecup_server.referee.spec import Fixture, TournamentSpec

MOST_LOADED = 4  # bots


class Batch(NamedTuple):
    spec: TournamentSpec  # without its positions, which may be many
    fixtures: Sequence[Fixture]  # of one pairing
    starts: Sequence[str]
    machine: str


class Played(msgspec.Struct):
    pairs: list[list[MatchRecord]]
    findings: list[bytes]  # of each pair, if it is judged
    seconds: float
    loading_seconds: float  # of those


class _Slot:
    def __init__(self, bots: Mapping[str, Bot]) -> None:
        self._bots, self.host = bots, Host([0], MOST_LOADED)
        self._turn_ids = itertools.count(time.time_ns() // 1000)  # as large as an arena's
        self.loop: asyncio.AbstractEventLoop = uvloop.new_event_loop()

    async def try_out(self, name: str) -> None:
        with naming(name), self.host.lending([self._bots[name]]) as (loan,):
            await loan.runner.start()

    async def play(self, batch: Batch) -> Played:
        played, start, spec = Played([], [], 0, 0), time.monotonic(), batch.spec
        first, second = bots = [self._bots[name] for name in spec.seats(batch.fixtures[0], 0)]
        programs = Program(first.version, first.fingerprint), Program(second.version, second.fingerprint)
        for fixture, position in zip(batch.fixtures, batch.starts, strict=True):
            referee = Referee(replace(spec, positions=[position]), fixture, self._turn_ids, programs)
            with (
                self.host.lending(bots, [spec.common_dice(fixture)] * 2, spec.settings.lag) as loans,
                self.host.clock.running(),
            ):
                before = sum(loan.runner.loading_seconds for loan in loans)
                pair = await play_pair(referee, [RunnerSide(loan.answer) for loan in loans])
                played.loading_seconds += sum(loan.runner.loading_seconds for loan in loans) - before
            played.pairs.append([replace(match, machine=batch.machine) for match in pair])
            if spec.settings.luck:
                game, transcripts = spec.game, [*map(transcript_of, pair)]
                found = analyse_matches(game.name, game.rules, transcripts, spec.settings.judge_depth)
                played.findings.append(msgspec.msgpack.encode(found))
        played.seconds = time.monotonic() - start
        return played


_slots: list[_Slot] = []  # this process's one


def load(bots: Mapping[str, Bot]) -> None:
    _slots.append(_Slot(bots))


def try_out(name: str) -> None:
    """Raises BotFault if that bot cannot be loaded."""
    _slots[0].loop.run_until_complete(_slots[0].try_out(name))


def play(batch: Batch) -> bytes:
    """A `Played`, in MessagePack, which the arena reads several times faster than a pickle."""
    return msgspec.msgpack.encode(_slots[0].loop.run_until_complete(_slots[0].play(batch)))


def stop() -> None:
    _slots[0].loop.run_until_complete(_slots[0].host.stop())
