"""Tournaments on this machine alone."""

from typing import Annotated

from typer import Argument, Context, Option

from dicecup_server.cli.config import ConfigFile
from dicecup_server.cli.options import BOT_HELP, AsJson, AsMarkdown, Cluster, Db, with_tournament_options
from dicecup_server.cli.output import emit, print_json
from dicecup_server.cli.reports import print_report, report_printer
from dicecup_server.cli.running import run
from dicecup_server.records import limits
from dicecup_server.records.reports import Report
from dicecup_server.records.settings import NewTournament
from dicecup_server.results.choice import DEFAULT_DB


def demo(
    db: Db = DEFAULT_DB,
    seed: Annotated[str | None, Option(metavar="TEXT", help="Fixes the dice.")] = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Watch the four reference bots play backgammon and Nim."""
    from dicecup_server.cli.progress import ProgressBar
    from dicecup_server.local import demo as study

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
    context: Context,
    bots: Annotated[list[str] | None, Argument(metavar="BOT BOT...", help=BOT_HELP)] = None,
    resume: Annotated[
        int | None, Option(metavar="ID", min=0, max=limits.LARGEST_ID, help="Go on with an interrupted tournament.")
    ] = None,
    allow_changed: Annotated[
        bool, Option("--allow-changed", help="With --resume: go on even though a bot or the game has changed.")
    ] = False,
    cluster: Cluster = None,
    db: Db = DEFAULT_DB,
    as_markdown: AsMarkdown = False,
    as_json: AsJson = False,
) -> None:
    """Play a tournament on a private arena, and print the report.

    Unless --concurrency says otherwise, no more workers search at once than there are cores.
    """
    from dicecup_server.cli.progress import ProgressBar
    from dicecup_server.local import play as study

    for_people = report_printer(as_json, as_markdown)
    if resume is not None and context.default_map:  # the file began it, and may still say where it is stored
        new, bots = NewTournament(bots=[]), None
    report = run(study.play_or_resume(db, new, bots or [], resume, cluster, ProgressBar(), allow_changed))
    emit(report, as_json, for_people)
