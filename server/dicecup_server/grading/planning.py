"""Which tournaments a class still has to play: among its students, against each yardstick, and after an appeal."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dicecup_protocol.dice import DiceMode
from dicecup_runner.description.bot import Bot
from dicecup_server.grading.assignment import Assignment, ClassFormat
from dicecup_server.grading.ledger import Ledger
from dicecup_server.grading.record import Planned, Programs, Record
from dicecup_server.records.settings import Format
from dicecup_server.records.wording import counted

logger = logging.getLogger(__name__)

LARGEST_ROUND_ROBIN = 20
OPPONENTS_OF_A_LATECOMER = 20


class Planner:
    def __init__(self, record: Record, assignment: Assignment, students: Programs, yardsticks: Sequence[Bot]) -> None:
        """`students` has each program that is handed in now, once."""
        self._record, self._state, self._assignment = record, record.state, assignment
        self._students, self._yardsticks = students, yardsticks
        self._gauntlet = replace(record.state.settings, format=Format.GAUNTLET, rounds=None)
        self._current = {*students.items(), *((bot.name, bot.fingerprint) for bot in yardsticks)}

    def plan(self, shares: Mapping[str, int]) -> None:
        """`shares` says how many students have each program."""
        state, students = self._state, self._students
        # One that was interrupted goes on only if all its programs are still there.
        state.tournaments = [
            each for each in state.tournaments if each.is_over or each.programs.items() <= self._current
        ]
        if self._record.is_from_first_release:
            state.the_class = {program: count for program, count in shares.items() if program in self._record.names}
        placed = self._entered([each for each in state.tournaments if not each.yardstick])
        meets_others = self._assignment.format is not ClassFormat.NONE and len(students) > 1
        is_unplaced = meets_others and 2 * len(placed) < len(students)
        is_new = is_unplaced or 2 * len(shares.keys() & state.the_class.keys()) < len(shares)
        if is_new or not any(each.is_over for each in state.tournaments):
            state.the_class = dict(shares)
            for planned in state.tournaments:
                planned.latecomer = None
        if meets_others and is_new:
            self._add(Planned(students, replace(state.settings, format=self._format())))
        elif meets_others:
            for planned in self._late_gauntlets(placed):
                self._add(planned)
        for yardstick in self._yardsticks:
            met = self._entered([each for each in state.tournaments if each.is_against(yardstick)])
            self._against(yardstick, [name for name in students if name not in met], state.settings.pairs)

    def plan_more_pairs(self, ledger: Ledger) -> None:
        """While a mark hangs on chance, the pairs against its yardstick are doubled, up to the limit."""
        for yardstick in self._yardsticks:
            marks, by_pairs = (
                [mark for mark in self._assignment.marks if mark.is_for(yardstick.name)],
                defaultdict(list),
            )
            for name, program in self._students.items():
                figure = ledger.figure(name, program, yardstick)
                if any(map(figure.leaves_open, marks)):
                    by_pairs[min(figure.pairs, self._assignment.pairs_at_most - figure.pairs)].append(name)
            for pairs, names in by_pairs.items():
                if pairs > 0:
                    self._against(yardstick, names, pairs)

    def plan_again(self, program: str, ledger: Ledger) -> None:
        """New pairs take the place of those that it forfeited. They have new dice, as every pair has."""
        name = next(name for name, each in self._students.items() if each == program)
        alike = defaultdict[tuple[tuple[str, str], str | None], list[tuple[Planned, int]]](list)
        for planned, pair, names in ledger.of(name, program).forfeited_pairs:
            if (planned.number, pair) not in self._record.replaced:
                alike[names, planned.latecomer].append((planned, pair))
        if not alike:
            logger.warning("%s has no forfeited pair to play again.", name)
        for (names, latecomer), pairs in alike.items():
            first = pairs[0][0]
            programs = {name: first.programs[name] for name in names}
            if not programs.items() <= self._current:
                stand = counted(len(pairs), "pair")
                logger.warning("%s of %s and %s cannot be played again, since one has changed.", stand, *names)
                continue
            settings = replace(self._gauntlet, pairs=len(pairs), dice=first.settings.dice)
            replaces = [(planned.number or 0, pair) for planned, pair in pairs]
            self._add(Planned(programs, settings, first.yardstick, latecomer=latecomer, replaces=replaces))

    def _format(self) -> Format:
        is_small = len(self._students) <= LARGEST_ROUND_ROBIN and self._state.settings.rounds is None
        return Format(self._assignment.format or (Format.ROUND_ROBIN if is_small else Format.SWISS))

    def _late_gauntlets(self, placed: Programs) -> Iterator[Planned]:
        ranked = [name for name, program in placed.items() if program in self._state.the_class]
        opponents = ranked[:: math.ceil(len(ranked) / OPPONENTS_OF_A_LATECOMER) or 1]
        for name, program in self._students.items():
            if name not in placed and opponents:
                programs = {each: self._students[each] for each in (name, *opponents)}
                yield Planned(programs, self._gauntlet, latecomer=None if program in self._state.the_class else program)

    def _against(self, yardstick: Bot, names: Sequence[str], pairs: int) -> None:
        """The class meets it on the same dice, and each latecomer alone."""
        by_latecomer = defaultdict[str | None, Programs](dict)
        for name in names:
            program = self._students[name]
            by_latecomer[None if program in self._state.the_class else program][name] = program
        settings = replace(self._gauntlet, dice=DiceMode.COMMON, pairs=pairs)
        for latecomer, students in by_latecomer.items():
            programs = {yardstick.name: yardstick.fingerprint or ""} | students
            self._add(Planned(programs, settings, yardstick.fingerprint, latecomer=latecomer))

    def _entered(self, tournaments: Sequence[Planned]) -> Programs:
        entered = {entry for planned in tournaments for entry in planned.students.items()}
        return {name: program for name, program in self._students.items() if (name, program) in entered}

    def _add(self, planned: Planned) -> None:
        planned.repeat = sum(each.programs == planned.programs for each in self._state.tournaments)
        self._state.tournaments.append(planned)
