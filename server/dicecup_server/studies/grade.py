"""From a class's hand-ins to grades and feedback. All that it knows is in its output folder, so it can be run again."""

import contextlib
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from dicecup_bots.catalog import parse_bot
from dicecup_client.bot import Bot
from dicecup_client.player import Player
from dicecup_protocol import Game, load_game
from dicecup_protocol.errors import DicecupError, listed
from dicecup_server.client.reader import Reader
from dicecup_server.client.source import every_pair
from dicecup_server.files.rosters import Roster
from dicecup_server.grading.admission import admit_all
from dicecup_server.grading.feedback import write_feedback
from dicecup_server.grading.grades import Grade, write_grades
from dicecup_server.grading.hand_ins import distinct_names, hand_ins_among
from dicecup_server.grading.students import Entrant, entrants_of
from dicecup_server.hosting.submissions.sandbox import NoSandbox, Sandbox
from dicecup_server.hosting.submissions.unpacking import entries_of
from dicecup_server.records import limits
from dicecup_server.records.reports import Report, Standing
from dicecup_server.records.settings import Format, NewTournament
from dicecup_server.store.database import Database
from dicecup_server.studies.class_tournaments import WORK_FOLDER, ClassTournaments
from dicecup_server.studies.following import Observer
from dicecup_server.tournaments.checks import checked_tournament

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Graded:
    report: Report | None  # of the class's first tournament; None if nobody had an opponent
    leaderboard: list[Standing]  # over all its tournaments, yardsticks included
    grades: list[Grade]

    def as_json(self) -> dict[str, object]:
        submissions = [
            {"bot": grade.entrant.name, "status": grade.status, "reason": grade.entrant.reason}
            | {"rank": grade.rank, "id": grade.entrant.roster_id, "same_files_as": grade.twins}
            for grade in self.grades
        ]
        return (vars(self.report) if self.report else {}) | {
            "leaderboard": self.leaderboard,
            "submissions": submissions,
        }


async def grade(
    source: Path,
    output: Path,
    new: NewTournament,
    format: Format | None,
    against: Sequence[str],
    roster: Roster,
    sandbox: Sandbox,
    location: str | None,
    observer: Observer,
) -> Graded:
    """Without a `format`, it chooses one by the size of the class."""
    checked = checked_tournament(replace(new, bots=["a", "b"], settings=replace(new.settings, rounds=None)))
    new = replace(checked, settings=replace(checked.settings, rounds=new.settings.rounds))
    game = load_game(new.settings.game, new.settings.rules)
    _check_places(source, output, sandbox)
    with entries_of(source) as entries, _alone_in(output):
        tournaments = ClassTournaments(output, location, new, format, sandbox, observer)
        entrants, strangers = entrants_of(hand_ins_among(entries), roster.students)
        if not any(entrant.hand_in for entrant in entrants) or len(entrants) + len(against) > limits.ENTRANTS:
            count = sum(entrant.hand_in is not None for entrant in entrants)
            raise DicecupError(f"{source} holds {count:,} hand-ins; it needs from 1 to {limits.ENTRANTS:,}.")
        if strangers:
            logger.warning("Not found on the roster, and graded all the same: %s.", listed(strangers, 30))
        yardsticks = await _yardsticks(against, game, [entrant.name for entrant in entrants])
        await admit_all(entrants, game, new.settings, sandbox, output / WORK_FOLDER)
        await tournaments.play([entrant for entrant in entrants if entrant.is_sound], yardsticks)
        graded = await _gather(tournaments, entrants, yardsticks)
        names = [bot.name for bot in yardsticks]
        write_grades(output / "grades.csv", graded.grades, names, roster.id_heading)
        write_feedback(output / "feedback", graded.grades, names, game, new.settings)
    return graded


def _check_places(source: Path, output: Path, sandbox: Sandbox) -> None:
    if output.resolve().is_relative_to(source.resolve()):
        raise DicecupError("Give an --output folder outside the hand-ins, or it would be taken for one of them.")
    try:
        sandbox.check(source, output)
    except NoSandbox as lack:
        raise DicecupError(f"{lack} Or give --no-sandbox, which runs the hand-ins with all your own rights.") from None


@contextlib.contextmanager
def _alone_in(output: Path) -> Iterator[None]:
    try:
        (output / WORK_FOLDER).mkdir(0o700, parents=True, exist_ok=True)
        held = FileLock(output / WORK_FOLDER / "lock").acquire(blocking=False)
    except Timeout:
        raise DicecupError(f"Another `dicecup grade` is writing to {output}.") from None
    except OSError as error:
        raise DicecupError(f"{output} cannot be written: {error.strerror}.") from None
    with held:
        yield


async def _yardsticks(descriptions: Sequence[str], game: Game, students: list[str]) -> list[Bot]:
    """Each is loaded once, since one that cannot start would hand everybody a win."""
    bots = [parse_bot(description).built() for description in descriptions]
    for bot in bots:
        bot.check_game(game)
        async with Player(bot):
            pass
    names = distinct_names([(name, "") for name in (*students, *(bot.name for bot in bots))])[len(students) :]
    return [replace(bot, name=name) for bot, name in zip(bots, names, strict=True)]


async def _gather(tournaments: ClassTournaments, entrants: list[Entrant], yardsticks: list[Bot]) -> Graded:
    """Only what the programs that are handed in now have played counts for their students."""
    grades, by_files = {entrant.name: Grade(entrant) for entrant in entrants}, defaultdict(list)
    for entrant in entrants:
        if entrant.submission:
            by_files[entrant.submission.fingerprint].append(entrant.name)
    for names in by_files.values():
        for name in names:
            grades[name].twins = [other for other in names if other != name]
    bots = [*(entrant.submission for entrant in entrants if entrant.submission and entrant.is_sound), *yardsticks]
    current, report, board = {(bot.name, bot.fingerprint) for bot in bots}, None, list[Standing]()
    if numbers := tournaments.numbers:
        board = await tournaments.leaderboard()
        async with Database(tournaments.location) as database:
            reader = Reader(database)
            report = replace(await reader.report(numbers[0]), descriptions={})
            for number in numbers:
                async for match in (match async for pair in every_pair(reader, number) for match in pair):
                    sides = list(zip(match.bots, match.fingerprints, strict=True))
                    opponents = [bot.name for bot in yardsticks if (bot.name, bot.fingerprint) in sides]
                    for seat, side in enumerate(sides):
                        if side in current and side[0] in grades:
                            grades[side[0]].add(match, seat, opponents)
    board = [row for row in board if (row.bot, row.fingerprint) in current]
    ratings = [round(row.elo, 1) for row in board if row.bot in grades]
    for row in (row for row in board if row.bot in grades):
        grades[row.bot].standing = row
        grades[row.bot].rank = 1 + sum(rating > round(row.elo, 1) for rating in ratings)  # equals share a rank
    return Graded(report, board, sorted(grades.values(), key=lambda grade: grade.rank or len(grades) + 1))
