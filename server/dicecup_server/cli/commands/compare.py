"""Is one bot better than another?"""

from typing import Annotated

import typer
from typer import Argument, Option

from dicecup_server.cli.options import AsJson, AsMarkdown, Cluster, Db, with_tournament_options
from dicecup_server.cli.output import emit, say
from dicecup_server.cli.reports import report_printer
from dicecup_server.cli.running import run
from dicecup_server.local.new_tournament import DEFAULT_H1, MOST_PAIRS_OF_A_TEST, with_test
from dicecup_server.records.reports import TestVerdict
from dicecup_server.records.settings import Hypotheses, NewTournament, Scale
from dicecup_server.results.choice import DEFAULT_DB


@with_tournament_options(without=("pairs", "format", "rounds", "seeds"))
def compare(
    tournament: NewTournament,
    new: Annotated[str, Argument(metavar="NEW", help="A bot as for `play`, or the name of a registered one.")],
    old: Annotated[str, Argument(metavar="OLD", help="Likewise.")],
    pairs: Annotated[int, Option(metavar="N", help="Stop undecided here.")] = MOST_PAIRS_OF_A_TEST,
    h0: Annotated[float, Option(metavar="GAP", help="A lead that is not worth having.")] = Hypotheses.h0,
    h1: Annotated[
        float | None, Option(metavar="GAP", help="A lead to find.  [default: 0.03 points, 10 elo or 20 nelo]")
    ] = None,
    scale: Annotated[Scale, Option(help="Of h0 and h1: points a match, Elo or normalised Elo.")] = Hypotheses.scale,
    alpha: Annotated[float, Option(metavar="P", help="The chance of `better` at h0.")] = Hypotheses.alpha,
    beta: Annotated[float, Option(metavar="P", help="The chance of `not-better` at h1.")] = Hypotheses.beta,
    url: Annotated[str | None, Option("--url", metavar="URL", help="The bots are registered on this arena.")] = None,
    allow_forfeits: Annotated[bool, Option("--allow-forfeits", help="Go on though a bot forfeits everything.")] = False,
    cluster: Cluster = None,
    db: Db = DEFAULT_DB,
    as_markdown: AsMarkdown = False,
    as_json: AsJson = False,
) -> None:
    """Play two bots against each other until a sequential test decides.

    Exits with 0 if NEW is better, and with 1 if it is not or the test is undecided. A bot that forfeits
    everything is a mistake, which exits with 2.
    """
    from dicecup_server.cli.progress import ProgressBar
    from dicecup_server.local import compare as study

    for_people = report_printer(as_json, as_markdown)
    test = Hypotheses(h0=h0, h1=DEFAULT_H1[scale] if h1 is None else h1, scale=scale, alpha=alpha, beta=beta)
    report = run(
        study.compare(with_test(tournament, pairs, test), new, old, db, url, cluster, ProgressBar(), allow_forfeits)
    )
    emit(study.with_verdict(report), as_json, lambda _: for_people(report))
    if study.would_deeper_judge_pay(report):
        say("These bots are slow enough for --judge-depth 2 to pay: it needs about a third fewer matches.")
    raise typer.Exit(0 if report.test and report.test.verdict is TestVerdict.BETTER else 1)
