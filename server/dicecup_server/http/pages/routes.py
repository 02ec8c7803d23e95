"""Each page's address, and what goes on it."""

from collections import defaultdict

from fastapi import APIRouter, Depends, Response

from dicecup_protocol.dice import DiceMode
from dicecup_server.client.source import every_page
from dicecup_server.http.pages.charts import TimeAxis, elo_axis, points_axis
from dicecup_server.http.pages.games import every_game
from dicecup_server.http.pages.rendering import note_root, page
from dicecup_server.http.parameters import Bots, Number, Offset, ScopeOf, ServicesOf
from dicecup_server.http.queueing import QueuedRoute
from dicecup_server.http.spectators import keeps_rolls_secret
from dicecup_server.records import limits
from dicecup_server.records.errors import NotFound
from dicecup_server.records.ladder import LadderSettings
from dicecup_server.records.reports import Tournament
from dicecup_server.records.scope import Scope
from dicecup_server.records.settings import Format, Settings
from dicecup_server.stats.cross_table import cells_between

ROWS = 50
PAIRS_AT_A_GLANCE = 6
CROSS_TABLE_AT_A_GLANCE = 12
CROSS_TABLE_SIDE = 100
BOTS_WITH_BLUNDERS = 30  # among more, a bot's blunders are behind a link

router = APIRouter(route_class=QueuedRoute, dependencies=[Depends(note_root)], include_in_schema=False)


@router.get("/")
async def tournaments(services: ServicesOf, offset: Offset = 0) -> Response:
    found = await services.reader.tournaments(offset, ROWS + 1, newest_first=True)
    found = [await services.spectators.noting_if_abandoned(about) for about in found]
    ladder = await services.reader.ladder(Scope()) if await services.reader.ladder_games() else None
    return await page("tournaments.html", tournaments=found, ladder=ladder, offset=offset, rows=ROWS)


@router.get("/tournaments/{number}")
async def tournament(services: ServicesOf, number: Number, blunders: str | None = None) -> Response:
    (report, results), spectators = await services.reader.report_and_results(number), services.spectators
    is_secret = keeps_rolls_secret(report)
    return await page(
        "tournament.html",
        about=await spectators.noting_if_abandoned(report),
        is_secret=is_secret,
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
    standings = await services.reader.leaderboard(scope, anchor, versions)
    axes = points_axis(standings), elo_axis(standings)
    return await page("leaderboard.html", scope=scope, boards=boards, standings=standings, axes=axes, versions=versions)


@router.get("/timing")
async def timing(services: ServicesOf, scope: ScopeOf) -> Response:
    scope, boards = await _spelt_out(services, scope)
    rows, distributions = await services.reader.timing(scope), await services.spectators.distributions(scope)
    return await page(
        "timing.html",
        scope=scope,
        boards=boards,
        about=None if scope.tournament is None else await _about(services, scope.tournament),
        timing=sorted((row for row in rows if row.moves), key=lambda row: row.median_ms or 0),
        distributions={each.bot: each for each in distributions},
        axis=TimeAxis(distributions),
    )


@router.get("/bots")
async def bots(services: ServicesOf, offset: Offset = 0) -> Response:
    found = await services.reader.bots(offset, limits.PAGE_ITEMS + 1)
    return await page("bots.html", bots=found, offset=offset, rows=limits.PAGE_ITEMS)


@router.get("/bot")
async def bot(services: ServicesOf, name: str, offset: Offset = 0) -> Response:
    career, by_rules = await services.spectators.career(name), defaultdict(list)
    for record in career.records:
        by_rules[record.game, record.rules].append(record)
    forfeits = await services.spectators.forfeits(name, offset, ROWS + 1)
    ladders = [each for each in await services.reader.ladder_games() if each in by_rules]
    return await page(
        "bot.html", career=career, ladders=ladders, by_rules=by_rules, forfeits=forfeits, offset=offset, rows=ROWS
    )


@router.get("/admin")
async def admin(services: ServicesOf) -> Response:
    """It holds nothing secret. Its forms call the API, whose guard asks for the token."""
    found = [each for each in await every_page(services.reader.bots) if each.can_be_entered]
    return await page(
        "admin.html",
        bots=found,
        games=every_game(),
        formats=Format,
        dice=DiceMode,
        settings=Settings(),
        ladder=LadderSettings(),
    )


async def _about(services: ServicesOf, number: int) -> Tournament:
    return await services.spectators.noting_if_abandoned(await services.reader.tournament(number))


async def _spelt_out(services: ServicesOf, scope: Scope) -> tuple[Scope, list[tuple[str, str]]]:
    """The scope with its game and rules spelt out, by default the latest played; and all that have been played."""
    boards = await services.reader.games()
    if scope.tournament is not None:
        return scope, boards
    game, rules = boards[0] if boards and scope == Scope() else await services.reader.game_of(scope)
    return Scope(None, game, rules), sorted(boards)
