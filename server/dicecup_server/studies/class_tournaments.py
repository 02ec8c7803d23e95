"""The tournaments of one class: among its students, against each yardstick, and for whoever hands in later."""

import hmac
import logging
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from dicecup_client.bot import Bot, available_cores
from dicecup_protocol.dice import DiceMode, new_secret
from dicecup_protocol.errors import DicecupError, listed
from dicecup_protocol.messages import MAX_CAPACITY
from dicecup_server.client.reader import Reader
from dicecup_server.grading.forecast import forecast
from dicecup_server.grading.students import Entrant
from dicecup_server.hosting.on_demand import OnDemandPlayer, TrustedRunner
from dicecup_server.hosting.on_demand_host import OnDemandHost
from dicecup_server.hosting.submissions.building import Submission
from dicecup_server.hosting.submissions.program import SandboxedProgram
from dicecup_server.hosting.submissions.sandbox import Sandbox
from dicecup_server.records.bots import OwnBot
from dicecup_server.records.reports import Standing
from dicecup_server.records.settings import Format, NewTournament, Settings
from dicecup_server.stats.standings import leaderboard
from dicecup_server.store import tables
from dicecup_server.store.aggregates import Aggregates
from dicecup_server.store.database import Database
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.studies.following import Observer
from dicecup_server.studies.private_arena import play_to_the_end, private_arena
from dicecup_server.tournaments.checks import checked_tournament
from dicecup_server.tournaments.formats import schedule_of

logger = logging.getLogger(__name__)

WORK_FOLDER = "work"
LARGEST_ROUND_ROBIN = 20
OPPONENTS_OF_A_LATECOMER = 20

Programs = dict[str, str | None]  # fingerprints by name, in the entrants' order


@dataclass
class Planned:
    programs: Programs
    settings: Settings
    yardstick: str | None = None  # its fingerprint
    number: int | None = None  # once it is stored
    is_over: bool = False


@dataclass
class State:
    settings: Settings
    positions: list[str]
    seed: str
    database: str | None  # as --db gave it, but for any password
    tournaments: list[Planned]


class ClassTournaments:
    def __init__(
        self,
        output: Path,
        location: str | None,
        new: NewTournament,
        format: Format | None,
        sandbox: Sandbox,
        observer: Observer,
    ) -> None:
        self.location = location or str(output / "grades.db")
        self._path = output / WORK_FOLDER / "state.json"
        self._format, self._sandbox, self._observer = format, sandbox, observer
        self._state = State(
            new.settings, new.positions, new.seed or new_secret(), location and Database(location).label, []
        )
        if format not in (None, Format.ROUND_ROBIN, Format.SWISS):
            raise DicecupError("A class plays a round robin or a Swiss; for a gauntlet, give --against.")
        if self._path.exists() and (earlier := msgspec.json.decode(self._path.read_bytes(), type=State)).tournaments:
            ours = vars(new.settings) | {"positions": new.positions, "seed": new.seed or earlier.seed}
            theirs = vars(earlier.settings) | {"positions": earlier.positions, "seed": earlier.seed}
            if changed := [f"--{key.replace('_', '-')}" for key in ours if ours[key] != theirs[key]]:
                raise DicecupError(
                    f"{output} was graded with another {listed(changed)}; give the same, or another --output."
                )
            if earlier.database != self._state.database:
                raise DicecupError(f"{output} was graded with another --db; give the same, or another --output.")
            self._state = earlier

    @property
    def numbers(self) -> list[int]:
        return [planned.number for planned in self._state.tournaments if planned.number is not None]

    async def leaderboard(self) -> list[Standing]:
        """Over all of them, and no other that the database may hold. It has a row for each program."""
        async with Database(self.location) as database, database.read() as connection:
            ours = Aggregates(connection, tables.tournaments.c.id.in_(self.numbers), all_time=True)
            return leaderboard(await ours.results(by_version=True), True, None, None)

    async def play(self, students: Sequence[Entrant], yardsticks: Sequence[Bot]) -> None:
        """Plays whatever these programs have not played yet."""
        submissions = [student.submission for student in students if student.submission]
        bots: dict[str, Bot] = {bot.name: bot for bot in (*submissions, *yardsticks)}
        current = {name: bot.fingerprint for name, bot in bots.items()}.items()
        # One that was interrupted goes on only if all its programs are still there.
        self._state.tournaments = [
            each for each in self._state.tournaments if each.is_over or each.programs.items() <= current
        ]
        self._state.tournaments += list(self._plan({bot.name: bot.fingerprint for bot in submissions}, yardsticks))
        waiting = [planned for planned in self._state.tournaments if not planned.is_over]
        await self._say_how_long(waiting, students)
        for planned in waiting:
            await self._play(planned, bots)

    def _plan(self, students: Programs, yardsticks: Sequence[Bot]) -> Iterator[Planned]:
        settings = self._state.settings
        gauntlet = replace(settings, format=Format.GAUNTLET, rounds=None)
        placed = self._having_played(students, None)
        if len(students) > 1 and 2 * len(placed) < len(students):
            is_small = len(students) <= LARGEST_ROUND_ROBIN and settings.rounds is None
            yield Planned(
                students, replace(settings, format=self._format or (Format.ROUND_ROBIN if is_small else Format.SWISS))
            )
        else:
            for name in [name for name in students if name not in placed and placed]:
                opponents = list(placed)[:: math.ceil(len(placed) / OPPONENTS_OF_A_LATECOMER)]
                yield Planned({each: students[each] for each in (name, *opponents)}, gauntlet)
                placed[name] = students[name]
        for bot in yardsticks:
            met = self._having_played(students, bot)
            if others := {name: students[name] for name in students if name not in met}:
                yield Planned(
                    {bot.name: bot.fingerprint} | others, replace(gauntlet, dice=DiceMode.COMMON), bot.fingerprint
                )

    def _having_played(self, students: Programs, yardstick: Bot | None) -> Programs:
        """Those who are entered against the yardstick, or without one against other students."""
        kind = yardstick and yardstick.fingerprint
        alike = [
            each
            for each in self._state.tournaments
            if each.yardstick == kind and (not yardstick or yardstick.name in each.programs)
        ]
        entered = {program for each in alike for program in each.programs.items()}
        return {name: fingerprint for name, fingerprint in students.items() if (name, fingerprint) in entered}

    async def _say_how_long(self, waiting: list[Planned], students: Sequence[Entrant]) -> None:
        pairs = 0
        for planned in waiting:
            self._as_new(planned)  # which refuses settings that this field cannot have
            pairs += schedule_of(len(planned.programs), planned.settings).total_pairs
            if planned.number is not None:
                async with Database(self.location) as database:
                    pairs -= (await Reader(database).tournament(planned.number)).finished_pairs
        if pairs:
            seconds_a_turn = statistics.fmean(student.seconds_a_turn for student in students)
            logger.warning("%s", forecast(pairs, self._state.settings, seconds_a_turn))

    def _as_new(self, planned: Planned) -> NewTournament:
        """A yardstick keeps its seed, so that a latecomer meets it on the same dice as the others did."""
        label = f"yardstick/{planned.yardstick}" if planned.yardstick else repr(planned.programs)
        seed = hmac.digest(self._state.seed.encode(), label.encode(), "sha256").hex()
        bots, positions = list(planned.programs), self._state.positions
        return checked_tournament(NewTournament(bots=bots, settings=planned.settings, seed=seed, positions=positions))

    async def _play(self, planned: Planned, bots: dict[str, Bot]) -> None:
        players = {name: self._player(bots[name]) for name in planned.programs}
        host = OnDemandHost(players, planned.settings.game)
        async with private_arena(self.location, host.resources) as arena:
            tokens = {name: await arena.registry.temporary_token(name) for name in players}
            if planned.number is None:
                own = {name: OwnBot(bots[name].description, bots[name].fingerprint, None) for name in players}
                planned.number = await arena.director.create(self._as_new(planned), own)
                self._save()
            async with (
                host.connected(arena.url, tokens) as watchers,
                DatabaseLock(arena.database, planned.number).holding(),
            ):
                if not (await Reader(arena.database).tournament(planned.number)).status.ended:
                    await arena.director.resume(planned.number, own_bots=True)
                arena.analyst.wake(planned.number)
                again = "run the same command again."
                await play_to_the_end(arena, planned.number, self._observer, watchers, how_to_go_on=again)
        planned.is_over = True
        self._save()

    def _player(self, bot: Bot) -> OnDemandPlayer:
        """A yardstick is in every pair of its tournament, so it has a copy for each core."""
        if isinstance(bot, Submission):
            return OnDemandPlayer(bot, partial(SandboxedProgram, bot, self._sandbox))
        return OnDemandPlayer(bot, partial(TrustedRunner, bot), min(available_cores(), MAX_CAPACITY))

    def _save(self) -> None:
        (draft := self._path.with_suffix(".new")).write_bytes(msgspec.json.encode(self._state))
        draft.replace(self._path)
