"""Tournaments on this machine alone."""

from typing import Annotated

from typer import Argument, Option

from dicecup_server.cli.options import BOT_HELP, AsJson, Cluster, Db, with_tournament_options
from dicecup_server.cli.output import emit, print_json
from dicecup_server.cli.reports import print_report
from dicecup_server.cli.running import run
from dicecup_server.client.choice import DEFAULT_DB
from dicecup_server.records import limits
from dicecup_server.records.reports import Report
from dicecup_server.records.settings import NewTournament


def demo(
    db: Db = DEFAULT_DB,
    seed: Annotated[str | None, Option(metavar="TEXT", help="Fixes the dice.")] = None,
    as_json: AsJson = False,
) -> None:
    """Watch the four reference bots play backgammon and Nim."""
    from dicecup_server.cli.progress import ProgressBar
    from dicecup_server.studies import demo as study

    async def play_all() -> list[Report]:
        reports = []
        async for report in study.demo(db, seed, ProgressBar()):
            reports.append(report)
            if not as_json:
                print_report(report)
                print(flush=True)
        return reports

    reports = run(play_all())
    if as_json:
        print_json(reports)


@with_tournament_options()
def play(
    new: NewTournament,
    bots: Annotated[list[str] | None, Argument(metavar="BOT BOT...", help=BOT_HELP)] = None,
    resume: Annotated[
        int | None, Option(metavar="ID", min=0, max=limits.LARGEST_ID, help="Go on with an interrupted tournament.")
    ] = None,
    allow_changed: Annotated[
        bool, Option("--allow-changed", help="With --resume: go on even though a bot has changed.")
    ] = False,
    cluster: Cluster = None,
    db: Db = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Play a tournament on a private arena, and print the report.

    Unless --concurrency says otherwise, no more workers search at once than there are cores.
    """
    from dicecup_server.cli.progress import ProgressBar
    from dicecup_server.studies import play as study

    emit(
        run(study.play_or_resume(db, new, bots or [], resume, cluster, ProgressBar(), allow_changed)),
        as_json,
        print_report,
    )
