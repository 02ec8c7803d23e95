"""Setting an assignment, and grading a class."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from dicecup_protocol.errors import listed
from dicecup_runner.processes.sandbox import DEFAULT_MEGABYTES, Sandbox
from dicecup_server.cli.config import MARKS
from dicecup_server.cli.options import AsJson, RosterColumns, is_given, with_tournament_options
from dicecup_server.cli.output import emit, print_json, print_table, say
from dicecup_server.cli.reports import print_leaderboard
from dicecup_server.cli.running import run
from dicecup_server.grading.assignment import MOST_PAIRS_TIMES, Assignment, ClassFormat
from dicecup_server.records import limits
from dicecup_server.records.settings import NewTournament
from dicecup_server.records.times import read_time

if TYPE_CHECKING:
    from dicecup_server.grading.grade import Graded

Against = Annotated[list[str] | None, Option(metavar="BOT", help="A yardstick that all meet; repeatable.")]
Tests = Annotated[Path | None, Option(metavar="FILE", help="Positions, each with its `best` move or its `value`.")]
NOT_FOR_A_CLASS = "format", "seeds", "grace", "absent_after"
NOT_IN_THE_KIT = *NOT_FOR_A_CLASS, "pairs", "seed", "dice", "positions", "rounds", "luck", "judge_depth", "concurrency"


@with_tournament_options(without=NOT_FOR_A_CLASS)
def grade(
    new: NewTournament,
    context: Context,
    source: Annotated[Path, Argument(metavar="ZIP_OR_FOLDER", help="The hand-ins, as they were downloaded.")],
    output: Annotated[Path, Option(metavar="DIR", help="For the grades, the feedback and the matches.")],
    against: Against = None,
    tests: Tests = None,
    roster: Annotated[Path | None, Option(metavar="FILE", help="The class list, or the gradebook.")] = None,
    column: RosterColumns = None,
    mark_column: Annotated[str | None, Option(metavar="HEADER", help="The roster's column for the marks.")] = None,
    due: Annotated[str | None, Option(metavar="TIME", help="Later is `late`, where the download gives times.")] = None,
    check_only: Annotated[bool, Option("--check-only", help="List the hand-ins that fail, and play nothing.")] = False,
    again: Annotated[
        list[str] | None, Option(metavar="NAME", help="Play this student's forfeited pairs again; repeatable.")
    ] = None,
    most_pairs: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            max=limits.PAIRS // limits.ENTRANTS * 10,
            help=f"Against a yardstick, while a mark is in doubt.  [default: {MOST_PAIRS_TIMES} times --pairs]",
        ),
    ] = None,
    memory: Annotated[int, Option(metavar="MB", min=20, max=1_000_000, help="For each bot.")] = DEFAULT_MEGABYTES,
    sandbox: Annotated[bool, Option(help="Without it, the hand-ins run with your own rights.")] = True,
    class_format: Annotated[
        ClassFormat | None, Option("--format", help="Among the students.  [default: a Swiss for more than 20]")
    ] = None,
    db: Annotated[str | None, Option(metavar="FILE|URL", help="For the matches.  [default: DIR/grades.db]")] = None,
    as_json: AsJson = False,
) -> None:
    """Mark and rank a class's hand-ins in a sandbox, and write the gradebook and feedback.

    The marks are set in the --config file. Run it again to go on after an interruption, or to add a late hand-in.
    """
    from dicecup_server.cli.progress import ProgressBar
    from dicecup_server.files.rosters import Roster, read_class
    from dicecup_server.grading import grade as study

    marks, deadline, box = context.meta.get(MARKS, ()), read_time(due) if due else None, Sandbox(memory, sandbox)
    assignment = Assignment(new, class_format, against or (), tests, marks, most_pairs, deadline, box)
    students = read_class(roster, column or ()) if roster else Roster(None, [])
    given = study.Run(source, output, students, mark_column, db, check_only, again or ())
    graded = run(study.grade(assignment, given, ProgressBar()))
    if as_json:
        print_json(graded.as_json())
    else:
        _print_graded(graded)


@with_tournament_options(without=NOT_IN_THE_KIT)
def kit(
    new: NewTournament,
    context: Context,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.whl", help="The file to write, or a folder to put it in.")
    ] = Path(),
    against: Annotated[list[str] | None, Option(hidden=True)] = None,
    tests: Annotated[Path | None, Option(hidden=True)] = None,
    as_json: AsJson = False,
) -> None:
    """Write the students' kit: a wheel that checks, plays and runs bots on any system, with no compiler.

    The game and the clock become its defaults. It holds no yardstick, test or seed.
    """
    from dicecup_server.grading.grade import checked_assignment
    from dicecup_server.grading.kit.packing.wheel import write_kit

    assignment, *_ = checked_assignment(Assignment(new, None, against or (), tests, context.meta.get(MARKS, ())))
    written = write_kit(output, assignment.new.settings, with_every_game=not is_given(context, "game"))
    emit(written, as_json, lambda _: print(written.path))
    if written.games:
        say(f"It carries your own {listed(written.games)}.")
    if Path(written.path).name != written.name_for_pip:
        say(f"Warning: pip reads a wheel's name. Before you hand it out, rename it to {written.name_for_pip}.")


def _print_graded(graded: "Graded") -> None:
    if graded.leaderboard:
        print_leaderboard(graded.leaderboard)
    if marked := [each for each in graded.grades if each.earned]:
        print()
        rows = ([it.entrant.name, f"{it.mark:g}", *(f"{part.points:g}" for part in it.earned)] for it in marked)
        print_table(["Student", "Mark", *(part.subject for part in marked[0].earned)], rows)
    for each in graded.grades:
        if each.work and each.reason:
            print(f"\n{each.entrant.name}: {each.status}. {each.reason}")
    if missing := [each.entrant.name for each in graded.grades if not each.work]:
        print(f"\nThese are missing, since they handed nothing in: {'; '.join(missing)}.")
    alike = ({it.work.name for it in (each, *each.twins) if it.work} for each in graded.grades if each.twins)
    for names in sorted({"; ".join(sorted(names)) for names in alike}):
        print(f"\nThese handed in the same files: {names}.")
    if graded.changes:
        print("\nSince the last run:", *graded.changes, sep="\n  ")
    if graded.files:
        print(f"\nWritten: {listed(map(str, graded.files))}.")
