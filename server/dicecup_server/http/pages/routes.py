"""The pages about tournaments: each one's address, and what goes on it."""

from fastapi import APIRouter, Depends, Response

from dicecup_protocol.dice import DiceMode
from dicecup_server.http.pages.charts import TimeAxis, elo_axis, points_axis
from dicecup_server.http.pages.games import every_game
from dicecup_server.http.pages.rendering import ROWS, note_root, page
from dicecup_server.http.parameters import Bots, Number, Offset, ScopeOf, ServicesOf
from dicecup_server.http.queueing import QueuedRoute
from dicecup_server.http.spectators import keeps_rolls_secret
from dicecup_server.records import limits
from dicecup_server.records.errors import NotFound
from dicecup_server.records.ladder import LadderSettings
from dicecup_server.records.reports import Tournament
from dicecup_server.records.scope import Scope, game_of
from dicecup_server.records.settings import Format, Settings
from dicecup_server.results.source import every_page
from dicecup_server.stats.cross_table import cells_between
from dicecup_server.stats.duels import conclusion

PAIRS_AT_A_GLANCE = 6
CROSS_TABLE_AT_A_GLANCE = 12
CROSS_TABLE_SIDE = 100
BOTS_WITH_BLUNDERS = 30  # among more, a bot's blunders are behind a link

router = APIRouter(route_class=QueuedRoute, dependencies=[Depends(note_root)], include_in_schema=False)


@router.get("/tournaments/{number}")
async def tournament(services: ServicesOf, number: Number, blunders: str | None = None) -> Response:
    (report, results), spectators = await services.reader.report_and_results(number), services.spectators
    is_secret = keeps_rolls_secret(report)
    return await page(
        "tournament.html",
        about=await spectators.noting_if_abandoned(report),
        is_secret=is_secret,
        conclusion=[*conclusion(report)] if len(report.bots) == 2 else [],
        blunders_of=blunders,
        most_with_blunders=BOTS_WITH_BLUNDERS,
        live=await spectators.live_pairs(number, 0, PAIRS_AT_A_GLANCE),
        matches=[] if is_secret else await spectators.finished_pairs(number, [], 0, PAIRS_AT_A_GLANCE),
        axes=(points_axis(report.leaderboard), elo_axis(report.leaderboard)),
        cells=cells_between(results, report.bots, report.bots) if len(report.bots) <= CROSS_TABLE_AT_A_GLANCE else None,
    )


@router.get("/tournaments/{number}/cross-table")
async def cross_table(services: ServicesOf, number: Number, offset: Offset = 0, column: Offset = 0) -> Response:
    report, results = await services.reader.report_and_results(number, with_timing=False)
    ranked = [standing.bot for standing in report.leaderboard]
    cells = cells_between(results, ranked[offset:][:CROSS_TABLE_SIDE], ranked[column:][:CROSS_TABLE_SIDE])
    return await page(
        "cross_table.html",
        about=await services.spectators.noting_if_abandoned(report),
        cells=cells,
        offset=offset,
        column=column,
        side=CROSS_TABLE_SIDE,
    )


@router.get("/tournaments/{number}/bracket")
async def bracket(services: ServicesOf, number: Number) -> Response:
    report, _ = await services.reader.report_and_results(number, with_timing=False)
    if not report.bracket:
        raise NotFound(f"Tournament {number} is no knockout, so it has no bracket.")
    is_secret = keeps_rolls_secret(report)
    live = [] if is_secret else await services.spectators.live_pairs(number, 0, limits.PAGE_ITEMS)
    by_bots = {tuple(sorted(each.bots)): each.pair for each in live}
    return await page(
        "bracket.html", about=await services.spectators.noting_if_abandoned(report), is_secret=is_secret, live=by_bots
    )


@router.get("/tournaments/{number}/pairs")
async def pairs(services: ServicesOf, number: Number, bots: Bots, offset: Offset = 0) -> Response:
    matches = await services.spectators.finished_pairs(number, bots, offset, ROWS + 1)
    about = await _about(services, number)
    return await page("pairs.html", about=about, bots=bots, matches=matches, offset=offset, rows=ROWS)


@router.get("/tournaments/{number}/pairs/{pair}")
async def replay(services: ServicesOf, number: Number, pair: Number) -> Response:
    about = await services.spectators.open_tournament(number)
    return await page("replay.html", about=about, pair=pair, bots=await services.spectators.bots_of_pair(about, pair))


@router.get("/leaderboard")
async def leaderboard(
    services: ServicesOf, scope: ScopeOf, anchor: str | None = None, versions: bool = False
) -> Response:
    scope, boards = await _spelt_out(services, scope)
    if scope.ladder:
        ladder = await services.reader.ladder(scope, versions)
        axis = elo_axis(ladder.leaderboard)
        return await page("leaderboard.html", scope=scope, boards=boards, ladder=ladder, axis=axis, versions=versions)
    standings = await services.reader.leaderboard(scope, anchor, versions)
    axes = points_axis(standings), elo_axis(standings)
    return await page("leaderboard.html", scope=scope, boards=boards, standings=standings, axes=axes, versions=versions)


@router.get("/timing")
async def timing(services: ServicesOf, scope: ScopeOf) -> Response:
    scope, boards = await _spelt_out(services, scope)
    rows, distributions = await services.reader.timing(scope), await services.reader.distributions(scope)
    return await page(
        "timing.html",
        scope=scope,
        boards=boards,
        about=None if scope.tournament is None else await _about(services, scope.tournament),
        timing=sorted((row for row in rows if row.moves), key=lambda row: row.median_ms or 0),
        distributions={each.bot: each for each in distributions},
        axis=TimeAxis(distributions),
    )


@router.get("/admin")
async def admin(services: ServicesOf) -> Response:
    """It holds nothing secret. Its forms call the API, whose guard asks for the token."""
    everybody = await every_page(services.reader.bots)
    found = [each for each in everybody if each.can_be_entered]
    ladder = await services.reader.ladder(Scope()) if await services.reader.every_ladder() else None
    return await page(
        "admin.html",
        everybody=everybody,
        seeds={
            row.bot: seed for seed, row in enumerate(ladder.finalists({each.name for each in found}) if ladder else ())
        },
        bots=found,
        games=every_game(),
        formats=Format,
        dice=DiceMode,
        settings=Settings(),
        ladder=ladder.settings if ladder else LadderSettings(),
    )


async def _about(services: ServicesOf, number: int) -> Tournament:
    return await services.spectators.noting_if_abandoned(await services.reader.tournament(number))


async def _spelt_out(services: ServicesOf, scope: Scope) -> tuple[Scope, list[Scope]]:
    """With its game and rules, by default the latest played; and all the boards. A ladder's is of its own."""
    played = await services.reader.games()
    on_ladders = [*dict.fromkeys(each[:2] for each in await services.reader.every_ladder())]
    boards = [*(Scope(None, *each) for each in sorted(played)), *(Scope(None, *each, True) for each in on_ladders)]
    if scope.tournament is not None:
        return scope, boards
    if scope == Scope() and on_ladders and not played:
        ladder = (await services.reader.ladder(scope)).settings
        return Scope(None, ladder.game, ladder.rules, True), boards
    chosen = played[0] if played and scope == Scope() else game_of(scope, sorted({*played, *on_ladders}))
    return Scope(None, *chosen, chosen in on_ladders and (scope.ladder or chosen not in played)), boards
