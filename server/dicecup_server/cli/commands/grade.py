"""Grading a class."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dicecup_server.cli.options import AsJson, with_tournament_options
from dicecup_server.cli.output import print_json
from dicecup_server.cli.reports import print_leaderboard
from dicecup_server.cli.running import run
from dicecup_server.hosting.submissions.sandbox import DEFAULT_MEGABYTES, Sandbox
from dicecup_server.records.settings import Format, NewTournament

if TYPE_CHECKING:
    from dicecup_server.studies.grade import Graded


@with_tournament_options(without={"format"})
def grade(
    new: NewTournament,
    source: Annotated[Path, Argument(metavar="ZIP_OR_FOLDER", help="The hand-ins, as Moodle or Canvas gives them.")],
    output: Annotated[Path, Option(metavar="DIR", help="For grades.csv, feedback/ and the matches.")],
    against: Annotated[list[str] | None, Option(metavar="BOT", help="A yardstick that all meet; repeatable.")] = None,
    roster: Annotated[Path | None, Option(metavar="FILE", help="The class list, with its ID column.")] = None,
    column: Annotated[str | None, Option(metavar="HEADER", help="The roster's column of names.")] = None,
    memory: Annotated[int, Option(metavar="MB", min=20, max=1_000_000, help="For each bot.")] = DEFAULT_MEGABYTES,
    sandbox: Annotated[bool, Option(help="Without it, the hand-ins run with your own rights.")] = True,
    class_format: Annotated[
        Format | None, Option("--format", help="Who meets whom.  [default: a Swiss for more than 20 bots]")
    ] = None,
    db: Annotated[str | None, Option(metavar="FILE|URL", help="For the matches.  [default: DIR/grades.db]")] = None,
    as_json: AsJson = False,
) -> None:
    """Rank a class's hand-ins in a sandbox, and write grades and feedback.

    Run it again to go on after an interruption, or to add a late hand-in.
    """
    from dicecup_server.cli.progress import ProgressBar
    from dicecup_server.files.rosters import Roster, read_class
    from dicecup_server.studies import grade as study

    logging.getLogger("dicecup_client.client").setLevel(logging.ERROR)  # each forfeit is on its student's page
    students = read_class(roster, column) if roster else Roster(None, [])
    box, progress = Sandbox(memory, sandbox), ProgressBar(says_pairs=True)
    graded = run(study.grade(source, output, new, class_format, against or [], students, box, db, progress))
    if as_json:
        print_json(graded.as_json())
    else:
        _print_graded(graded, output)


def _print_graded(graded: "Graded", output: Path) -> None:
    if graded.leaderboard:
        print_leaderboard(graded.leaderboard)
    for each in graded.grades:
        if each.entrant.reason:
            print(f"\n{each.entrant.name} failed. {each.entrant.reason}")
    for names in sorted({tuple(sorted([each.entrant.name, *each.twins])) for each in graded.grades if each.twins}):
        print(f"\nThese handed in the same files: {'; '.join(names)}.")
    print(f"\nThe grades are in {output / 'grades.csv'}, and a page for each student is in {output / 'feedback'}.")
