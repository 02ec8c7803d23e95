"""Checks that each pair is where the schedule has it."""

from collections.abc import Sequence
from functools import cached_property

from dicecup_server.records.results import MatchRecord
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.tournaments.formats import schedule_of
from dicecup_server.tournaments.formats.knockout import Knockout, Score


def schedule_check(spec: TournamentSpec) -> "ScheduleCheck | KnockoutCheck":
    schedule = schedule_of(len(spec.bots), spec.settings)
    return KnockoutCheck(spec, schedule) if isinstance(schedule, Knockout) else ScheduleCheck(spec)


class KnockoutCheck:
    """Draws the bracket up again, stage by stage, from the matches themselves."""

    def __init__(self, spec: TournamentSpec, knockout: Knockout) -> None:
        self._spec, self._knockout = spec, knockout
        self._scores: dict[tuple[int, int], Score] = {}
        self._waiting: dict[int, Fixture] = {}

    @property
    def total_pairs(self) -> int:
        return self._knockout.stage_after(self._scores).total_pairs

    def fixture_of(self, pair: Sequence[MatchRecord]) -> Fixture | None:
        """Pairs must come in the schedule's order."""
        if not self._waiting:
            self._waiting = {fixture.pair: fixture for fixture in self._knockout.stage_after(self._scores).fixtures}
        if fixture := self._waiting.pop(pair[0].pair, None):
            pairs, points = self._scores.get(pairing := (fixture.first, fixture.second), Score())
            won = sum(match.points_of(self._spec.bots[fixture.first]) for match in pair)
            self._scores[pairing] = Score(pairs + 1, points + won)
        return fixture


class ScheduleCheck:
    """Of a Swiss, only that in each stage every bot has one opponent at most. So its pairing rule can improve."""

    def __init__(self, spec: TournamentSpec) -> None:
        self._spec, self._schedule = spec, schedule_of(len(spec.bots), spec.settings)
        self._places = {bot: place for place, bot in enumerate(spec.bots)}
        self._fixed = self._schedule.pairings(0, None) if self._schedule.stages == 1 else None
        self._tables: dict[tuple[int, int], int] = {}  # by stage and entrant
        self._pairings: dict[tuple[int, int], tuple[int, int]] = {}  # by stage and table

    @cached_property
    def _all_pairings(self) -> Sequence[tuple[int, int]]:
        """Those that an extension goes through. They are known once the first pairs have all been seen."""
        return self._fixed or list(dict.fromkeys(self._pairings.values()))

    @property
    def total_pairs(self) -> int:
        added = sum(extension.pairs for extension in self._spec.extensions)
        if not added:  # `_all_pairings` must not be cached early
            return self._schedule.total_pairs
        return self._schedule.total_pairs + added * len(self._all_pairings)

    def fixture_of(self, pair: Sequence[MatchRecord]) -> Fixture | None:
        """Pairs must come in the schedule's order."""
        schedule, match = self._schedule, pair[0]
        if match.pair >= schedule.total_pairs:
            if match.pair >= self.total_pairs:
                return None
            more_rounds, table = divmod(match.pair - schedule.total_pairs, len(self._all_pairings))
            return Fixture(match.pair, schedule.rounds + more_rounds, *self._all_pairings[table])
        round_number, table = divmod(match.pair, schedule.pairings_a_stage)
        if self._fixed:
            return Fixture(match.pair, round_number, *self._fixed[table])
        stage = round_number // schedule.settings.pairs
        first, second = sorted(self._places[bot] for bot in match.bots)
        is_steady = self._pairings.setdefault((stage, table), (first, second)) == (first, second)
        if is_steady and all(self._tables.setdefault((stage, entrant), table) == table for entrant in (first, second)):
            return Fixture(match.pair, round_number, first, second)
        return None
