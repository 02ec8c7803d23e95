"""From a class's hand-ins to marks and feedback. All that it knows is in its output folder, so it can be run again."""

import contextlib
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Game, load_game
from dicecup_protocol.errors import DicecupError, listed, quoted
from dicecup_protocol.games.game import match_points
from dicecup_runner.admission import Workshop, check_submission
from dicecup_runner.description.bot import Bot
from dicecup_runner.faults import naming
from dicecup_runner.preparing import all_built
from dicecup_runner.processes.sandbox import NoSandbox
from dicecup_runner.source.unpacking import Parts, entries_of
from dicecup_server.files.gradebook import Gradebook
from dicecup_server.files.output import replace_file
from dicecup_server.files.rosters import Roster
from dicecup_server.files.scored_positions import Case, read_cases
from dicecup_server.grading.admission import Admission, Work
from dicecup_server.grading.assignment import Assignment
from dicecup_server.grading.class_tournaments import check_database, play_planned
from dicecup_server.grading.feedback import write_feedback
from dicecup_server.grading.grades import Change, Grade, changes_since, write_grades
from dicecup_server.grading.hand_ins import hand_ins_among
from dicecup_server.grading.ledger import Ledger
from dicecup_server.grading.marks import earned_by
from dicecup_server.grading.planning import Planner
from dicecup_server.grading.ranking import rank_of, standings_of
from dicecup_server.grading.record import WORK_FOLDER, Record
from dicecup_server.grading.students import Entrant, distinct_names, entrants_of
from dicecup_server.records import limits
from dicecup_server.records.reports import Report, Standing
from dicecup_server.records.wording import short_of_cores
from dicecup_server.results.following import Observer
from dicecup_server.results.reader import Reader
from dicecup_server.results.registered import warn_if_guessable
from dicecup_server.store.database import Database
from dicecup_server.tournaments.checks import checked_tournament

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """What one run is given besides the assignment."""

    source: Path
    output: Path
    roster: Roster
    mark_column: str | None = None
    location: str | None = None
    check_only: bool = False
    again: Sequence[str] = ()  # students' names or IDs


@dataclass
class Graded:
    grades: list[Grade]
    report: Report | None = None  # of the class's first tournament; None if nobody had an opponent
    leaderboard: list[Standing] = field(default_factory=list)  # over all its tournaments, yardsticks included
    changes: list[Change] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # that were written

    def as_json(self) -> dict[str, object]:
        submissions = [grade.as_json() for grade in self.grades]
        own = {"leaderboard": self.leaderboard, "submissions": submissions, "changes": self.changes}
        return (vars(self.report) if self.report else {}) | own


def checked_assignment(assignment: Assignment) -> tuple[Assignment, Game, list[Bot], list[Case]]:
    """With its game, its yardsticks and its test positions. It builds nothing."""
    new = assignment.new
    checked = checked_tournament(replace(new, bots=["a", "b"], settings=replace(new.settings, rounds=None)))
    new = replace(checked, settings=replace(checked.settings, rounds=new.settings.rounds))
    game, yardsticks = load_game(new.settings.game, new.settings.rules), [*map(parse_bot, assignment.against)]
    for bot in yardsticks:
        bot.without_odds().check_game(game)
    assignment.check([bot.name for bot in yardsticks], match_points(game))
    cases = read_cases(assignment.tests, game, must_be_scored=True) if assignment.tests else []
    return replace(assignment, new=new), game, yardsticks, cases


async def grade(assignment: Assignment, run: Run, observer: Observer) -> Graded:
    assignment, game, yardsticks, cases = checked_assignment(assignment)
    gradebook = (
        Gradebook(run.roster, run.mark_column, assignment.total) if run.roster.file and assignment.marks else None
    )
    _check_places(run, assignment)
    warn_if_guessable(assignment.new)
    with entries_of(run.source, left_out := list[Parts]()) as entries, _alone_in(run.output) as folder:
        await check_database(record := Record(run.output, run.location, assignment.new))
        settings, hand_ins = record.state.settings, hand_ins_among(entries, left_out, assignment.due)
        if not 1 <= len(hand_ins) <= (most := limits.ENTRANTS - len(yardsticks)):
            raise DicecupError(f"{run.source} holds {len(hand_ins):,} hand-ins; it needs from 1 to {most:,}.")
        yardsticks, paces = await _tried(yardsticks, game, record)
        assignment.check([bot.name for bot in yardsticks], match_points(game))  # a student may have had one's name
        graded = Graded(_grades_of(entrants_of(hand_ins, run.roster.students, [bot.name for bot in yardsticks])))
        again = [_work_of(name, graded.grades) for name in run.again]
        works = [*dict.fromkeys(grade.work for grade in graded.grades if grade.work)]
        admission = Admission(Workshop(assignment.sandbox, folder), folder, game, settings, cases, record.as_known)
        await admission.admit_all(works, again)
        _note_twins(graded.grades)
        if not run.check_only:
            ledger = await _play(assignment, record, graded.grades, yardsticks, paces, again, observer)
            await _gather(graded, assignment, record, ledger, yardsticks)
        if not (run.check_only and (record.stored or (folder / "grades.json").exists())):  # or it would undo those
            _write(graded, run, gradebook, [bot.name for bot in yardsticks], record)
    return graded


def _check_places(run: Run, assignment: Assignment) -> None:
    if run.output.resolve().is_relative_to(run.source.resolve()):
        raise DicecupError("Give an --output folder outside the hand-ins, or it would be taken for one of them.")
    try:
        assignment.sandbox.check(run.source, run.output, *filter(None, [assignment.tests]))
    except NoSandbox as lack:
        raise DicecupError(f"{lack} Or give --no-sandbox, which runs the hand-ins with all your own rights.") from None


@contextlib.contextmanager
def _alone_in(output: Path) -> Iterator[Path]:
    """Gives the folder for its own work."""
    try:
        (folder := output.absolute() / WORK_FOLDER).mkdir(0o700, parents=True, exist_ok=True)
        held = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise DicecupError(f"Another `dicecup grade` is writing to {output}.") from None
    except OSError as error:
        raise DicecupError(f"{output} cannot be written: {error.strerror}.") from None
    with held:
        yield folder


async def _tried(yardsticks: Sequence[Bot], game: Game, record: Record) -> tuple[list[Bot], dict[str, float]]:
    """With each one's seconds for a turn. One that failed the check would hand everybody a win."""
    names = distinct_names([(bot.name, "") for bot in yardsticks], [*record.names.values()])
    built = await all_built(yardsticks)
    bots, paces = [replace(record.as_known(bot), name=name) for bot, name in zip(built, names, strict=True)], {}
    for bot in bots:
        with naming(f"The yardstick {bot.name}"):
            settings = record.state.settings
            paces[bot.name] = await check_submission(bot, game, settings.move_time + settings.bank, None)
    return bots, paces


def _grades_of(entrants: Sequence[Entrant]) -> list[Grade]:
    """A group's hand-in has the group's name, and any other its student's."""
    members = Counter(entrant.hand_in for entrant in entrants)
    works = {
        hand_in: Work(entrant.name if members[hand_in] == 1 else hand_in.name, hand_in)
        for entrant in entrants
        if (hand_in := entrant.hand_in)
    }
    return [Grade(entrant, works[entrant.hand_in] if entrant.hand_in else None) for entrant in entrants]


def _work_of(name: str, grades: Sequence[Grade]) -> Work:
    found = {
        grade.work
        for grade in grades
        if grade.work
        and name.casefold()
        in map(
            str.casefold, (grade.entrant.name, grade.entrant.roster_id or "", grade.work.name, grade.work.hand_in.name)
        )
    }
    if len(found) != 1:
        problem = "fits several hand-ins" if found else "has handed nothing in"
        names = listed(grade.entrant.name for grade in grades if grade.work and (grade.work in found or not found))
        raise DicecupError(f"{quoted(name)} {problem}; --again takes one of {names}.")
    return found.pop()


def _note_twins(grades: Sequence[Grade]) -> None:
    by_program = defaultdict[str, list[Grade]](list)
    for grade in grades:
        if grade.work and grade.work.program:
            by_program[grade.work.program].append(grade)
    for alike in by_program.values():
        for grade in alike:
            grade.twins = [other for other in alike if other.work is not grade.work]


async def _play(
    assignment: Assignment,
    record: Record,
    grades: Sequence[Grade],
    yardsticks: Sequence[Bot],
    paces: dict[str, float],
    again: Sequence[Work],
    observer: Observer,
) -> Ledger:
    """Each program plays once, under one name for good, however many have handed it in."""
    sound = [(grade, grade.work) for grade in grades if grade.work and grade.work.is_sound]
    works, names = {work.program: work for _, work in reversed(sound)}, {**record.names}
    programs = [*dict.fromkeys(work.program for _, work in sound)]
    new, taken = [program for program in programs if program not in names], [*names.values(), *paces]
    names |= zip(new, distinct_names([(works[program].name, "") for program in new], taken), strict=True)
    bots: dict[str, Bot] = {bot.name: bot for bot in yardsticks}
    for grade, work in sound:
        grade.played_as = name = names[work.program]
        assert work.submission
        bots.setdefault(name, replace(work.submission, name=name))
        paces[name] = work.seconds_a_turn
    planner = Planner(record, assignment, {names[program]: program for program in programs}, yardsticks)
    planner.plan(Counter(work.program for _, work in sound))
    await play_planned(record, bots, paces, observer)
    if appeals := [work.program for work in again if work.is_sound]:
        before = await Ledger(record).catch_up()
        for program in appeals:
            planner.plan_again(program, before)
        await play_planned(record, bots, paces, observer)
    planner.plan_more_pairs(ledger := await Ledger(record).catch_up())
    while await play_planned(record, bots, paces, observer):
        planner.plan_more_pairs(await ledger.catch_up())
    return ledger


async def _gather(
    graded: Graded, assignment: Assignment, record: Record, ledger: Ledger, yardsticks: list[Bot]
) -> None:
    """Only what the programs that are handed in now have played counts for their students."""
    board, names = await standings_of(record, ledger), {(bot.name, bot.fingerprint): [bot.name] for bot in yardsticks}
    for grade in graded.grades:
        if (work := grade.work) and work.is_sound:
            grade.account = ledger.of(*(key := (grade.played_as, work.program)))
            grade.figures = {bot.name: ledger.figure(*key, bot) for bot in yardsticks}
            if row := board.get(key):
                grade.standing, grade.rank = row, rank_of(row, board, record)
                names.setdefault(key, []).append(grade.entrant.name)
        if work and not work.is_machines_fault:
            grade.earned = list(earned_by(work, grade.figures, assignment.marks))
    graded.leaderboard = [replace(row, bot=name) for key, row in board.items() for name in names.get(key, ())]
    graded.grades.sort(key=lambda grade: grade.rank.place if grade.rank else limits.LARGEST_ID)
    if record.stored:
        async with Database(record.location) as database:
            graded.report = replace(await Reader(database).report(record.stored[0].number or 0), descriptions={})
        if shortage := short_of_cores(graded.report.timing):
            logger.warning("%s", shortage)
    for bot in yardsticks:
        if (row := board.get((bot.name, bot.fingerprint))) and row.forfeits:
            logger.warning(
                "Warning: the yardstick %s forfeited %d matches, which students won.", bot.name, row.forfeits
            )


def _write(graded: Graded, run: Run, gradebook: Gradebook | None, yardsticks: list[str], record: Record) -> None:
    write_grades(table := run.output / "grades.csv", graded.grades, yardsticks, run.roster.id_heading)
    graded.files += [table, *write_feedback(run.output, graded.grades, record.state.settings, run.check_only)]
    if run.check_only:
        return
    if gradebook:
        marked = ((grade.entrant.student, grade.mark) for grade in graded.grades)
        marks = {student.row.line: mark for student, mark in marked if student and mark is not None}
        replace_file(book := run.output / "gradebook.csv", gradebook.filled(marks))
        graded.files.insert(0, book)
    graded.changes = changes_since(run.output / WORK_FOLDER / "grades.json", graded.grades)
