"""The questions about stored results that take more than one query."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

from dicecup_protocol.errors import DicecupError
from dicecup_protocol.games.backgammon.game import Backgammon
from dicecup_protocol.games.backgammon.phases import GamePhase
from dicecup_server.files.plots import Axis, Panel, Point, Series, check_plot_file, write_plot
from dicecup_server.records.reports import Report, Timing
from dicecup_server.records.scope import Scope, TimingBy, game_of
from dicecup_server.records.views import Distribution
from dicecup_server.results.choice import choose_source
from dicecup_server.results.following import Observer, follow
from dicecup_server.results.source import Source, every_page, every_pair
from dicecup_server.stats.move_times import MoveTimes, timing_by_match


async def timing(source: Source, scope: Scope, by: TimingBy | None, plot: Path | None = None) -> list[Timing]:
    if plot:
        check_plot_file(plot)
        _plot_times(await source.distributions(scope), plot)
    if by is TimingBy.PHASE:
        return await _timing_by_phase(source, scope)
    if by is not TimingBy.MATCH:
        return await source.timing(scope, by)
    if (tournament := scope.tournament) is None or scope.game or scope.rules:
        raise DicecupError("--by match takes a --tournament, and no game.")
    return [row async for pair in every_pair(source, tournament) for row in timing_by_match(tournament, pair)]


async def _timing_by_phase(source: Source, scope: Scope) -> list[Timing]:
    """Of checker plays. It reads every move."""
    await source.timing(scope)  # which refuses a scope that makes no sense
    if scope.tournament is None:
        played = game_of(scope, await source.games())
        tournaments = [each for each in await every_page(source.tournaments) if (each.game, each.rules) == played]
    else:
        tournaments = [await source.tournament(scope.tournament)]
    if any(about.game != Backgammon.name for about in tournaments):
        raise DicecupError("Only backgammon has phases.")
    times = defaultdict[tuple[str, str | None], MoveTimes](MoveTimes)
    for about in tournaments:
        async for pair in every_pair(source, about.tournament):
            plays = sorted(
                (move for match in pair for move in match.moves if move.dice), key=attrgetter("bot", "phase")
            )
            for key, moves in itertools.groupby(plays, attrgetter("bot", "phase")):
                times[key].add_moves(moves)
    rows = (
        times[bot, phase].timing(bot, phase=phase) for bot in sorted({bot for bot, _ in times}) for phase in GamePhase
    )
    return [row for row in rows if row.moves]


def _plot_times(distributions: Sequence[Distribution], path: Path) -> None:
    if not distributions:
        raise DicecupError(f"No move has been timed, so {path} was not drawn.")
    series = []
    for each in distributions:
        middles = (math.sqrt(low * high) for low, high in itertools.pairwise(each.edges_ms))
        shares = (100 * moves / sum(each.moves) for moves in each.moves)
        series.append(Series(each.bot, [*map(Point, middles, shares)], has_markers=False))
    panel = Panel(Axis("Time a move (ms)", is_logarithmic=True), Axis("Share of its moves (%)", False), series)
    write_plot(path, [panel], {})


async def wait(source: Source, tournament: int, observer: Observer) -> Report:
    from dicecup_server.results.direct import Local

    if not (found := await source.tournament(tournament)).settled and isinstance(source, Local):
        source.require_changes()
    return await follow(source, found, observer)


async def analyse(
    tournament: int, judge_depth: float | None, db: str | None, url: str | None, observer: Observer
) -> Report:
    """Has the arena do it; or for a database, does it here."""
    location, url = await choose_source(db, url, tournament, to_change=True)
    if location:
        from dicecup_server.local import private_arena

        return await private_arena.analyse(location, tournament, judge_depth, observer)
    from dicecup_server.results.remote import Remote

    async with Remote(url) as arena:
        return await follow(arena, await arena.analyse(tournament, judge_depth), observer)
