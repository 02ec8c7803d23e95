"""The pages of a standing arena."""

from fastapi import APIRouter, Depends, Response

from dicecup_server.http.pages.charts import RatingChart, elo_axis
from dicecup_server.http.pages.games import every_game
from dicecup_server.http.pages.rendering import note_root, page
from dicecup_server.http.parameters import ServicesOf
from dicecup_server.http.queueing import QueuedRoute
from dicecup_server.records.errors import NotFound
from dicecup_server.records.scope import Scope
from dicecup_server.records.settings import Settings
from dicecup_server.store import ladders
from dicecup_server.tournaments.hosting import NO_UPLOADS

router = APIRouter(route_class=QueuedRoute, dependencies=[Depends(note_root)], include_in_schema=False)


@router.get("/ladder")
async def ladder(
    services: ServicesOf,
    game: str | None = None,
    rules: str | None = None,
    versions: bool = False,
    bot: str | None = None,
    season: str | None = None,
) -> Response:
    """With a `bot`, all of its versions and no others."""
    if not (boards := await services.reader.every_ladder()):
        return await page("ladder.html", ladder=None)
    found = await services.reader.ladder(Scope(None, game, rules), versions or bot is not None, True, season)
    rows = [row for row in found.leaderboard if bot in (None, row.bot)]
    chart = RatingChart(rows) if rows else None
    return await page(
        "ladder.html",
        ladder=found,
        rows=rows,
        boards=boards,
        versions=versions,
        bot=bot,
        axis=elo_axis(rows),
        chart=chart,
    )


@router.get("/upload")
async def upload(services: ServicesOf) -> Response:
    if not (await services.offers()).uploads:
        raise NotFound(NO_UPLOADS)
    ladder = await ladders.latest_settings(services.database)
    usual = (ladder or Settings).game
    return await page(
        "upload.html", ladder=ladder, games=[*dict.fromkeys([usual, *(game for game, _ in every_game())])]
    )
