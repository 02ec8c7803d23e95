"""Is one bot better than another?"""

from dataclasses import replace
from typing import Annotated

import typer
from typer import Argument, Option

from dicecup_protocol import DicecupError
from dicecup_server.cli.asking import ask_arena
from dicecup_server.cli.options import DEFAULT_DB, DEFAULT_URL, AsJson, Cluster, Db, with_tournament_options
from dicecup_server.cli.output import print_json, say
from dicecup_server.cli.reports import print_report
from dicecup_server.records import Hypotheses, NewTournament, Report, Scale, TestVerdict

MOST_PAIRS = 5000
DEFAULT_H1 = {Scale.POINTS: Hypotheses.h1, Scale.ELO: 10.0, Scale.NELO: 20.0}


@with_tournament_options(without=("pairs", "format", "rounds"))
def compare(
    tournament: NewTournament,
    new: Annotated[str, Argument(metavar="NEW", help="A bot as for `play`, or the name of a registered one.")],
    old: Annotated[str, Argument(metavar="OLD", help="Likewise.")],
    pairs: Annotated[int, Option("--pairs", "--max-pairs", metavar="N", help="Stop undecided here.")] = MOST_PAIRS,
    h0: Annotated[float, Option(metavar="GAP", help="A lead that is not worth having.")] = Hypotheses.h0,
    h1: Annotated[
        float | None, Option(metavar="GAP", help="A lead to find.  [default: 0.03 points, 10 elo or 20 nelo]")
    ] = None,
    scale: Annotated[Scale, Option(help="Of h0 and h1: points a match, Elo or normalised Elo.")] = Hypotheses.scale,
    alpha: Annotated[float, Option(metavar="P", help="The chance of `better` at h0.")] = Hypotheses.alpha,
    beta: Annotated[float, Option(metavar="P", help="The chance of `not-better` at h1.")] = Hypotheses.beta,
    url: Annotated[str | None, Option("--url", metavar="URL", help="The bots are registered on this arena.")] = None,
    cluster: Cluster = None,
    db: Db = DEFAULT_DB,
    as_json: AsJson = False,
) -> None:
    """Play two bots against each other until a sequential test decides.

    Exits with 0 if NEW is better, and with 1 if it is not or the test is undecided.
    """
    import os

    from dicecup_bots.catalog import is_description

    test = Hypotheses(h0=h0, h1=DEFAULT_H1[scale] if h1 is None else h1, scale=scale, alpha=alpha, beta=beta)
    tournament = replace(tournament, settings=replace(tournament.settings, pairs=pairs, test=test))
    if url and cluster:
        raise DicecupError("Give --url or --cluster, not both: registered bots search wherever their owners run them.")
    if url or not (cluster or is_description(new) or is_description(old)):
        report = _on_arena(url or os.environ.get("DICECUP_URL") or DEFAULT_URL, replace(tournament, bots=[new, old]))
    else:
        from dicecup_server.cli import private_arena
        from dicecup_server.cli.running import run

        report = run(private_arena.play_alone(db, tournament, [new, old], cluster))
    assert report.test is not None
    if as_json:
        print_json(vars(report) | vars(report.test))
    else:
        print_report(report)
    raise typer.Exit(0 if report.test.verdict is TestVerdict.BETTER else 1)


def _on_arena(url: str, new: NewTournament) -> Report:
    from dicecup_server.cli.following import follow

    created = ask_arena(url, lambda arena: arena.create(new))
    say(f"Tournament {created.tournament} has started; it goes on even if this command is stopped.")
    return ask_arena(url, lambda arena: follow(arena, created))
