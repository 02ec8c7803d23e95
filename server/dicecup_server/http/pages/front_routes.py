"""The front page, and the kit that it offers."""

import asyncio
import contextlib
from functools import lru_cache

from fastapi import APIRouter, Depends, Response
from markdown_it import MarkdownIt
from markupsafe import Markup

from dicecup_protocol.errors import DicecupError
from dicecup_server.http.pages.rendering import ROWS, note_root, page
from dicecup_server.http.parameters import Offset, ServicesOf
from dicecup_server.http.queueing import QueuedRoute
from dicecup_server.records.errors import NotFound
from dicecup_server.records.scope import Scope
from dicecup_server.records.settings import Settings
from dicecup_server.store import ladders

router = APIRouter(route_class=QueuedRoute, dependencies=[Depends(note_root)], include_in_schema=False)


@router.get("/")
async def front(services: ServicesOf, offset: Offset = 0) -> Response:
    found = await services.reader.tournaments(offset, ROWS + 1, newest_first=True)
    kit = None
    with contextlib.suppress(DicecupError):  # a game that no kit can carry
        kit, _ = await _kit(services)
    return await page(
        "front.html",
        text=_as_html((await services.offers()).about),
        ladder=await services.reader.ladder(Scope()) if await services.reader.every_ladder() else None,
        kit=kit,
        tournaments=[await services.spectators.noting_if_abandoned(about) for about in found],
        offset=offset,
        rows=ROWS,
    )


@router.get("/kit/{name}")
async def download_kit(services: ServicesOf, name: str) -> Response:
    own_name, wheel = await _kit(services)
    if name != own_name:
        raise NotFound("The kit has changed; the front page has the present one.")
    return Response(wheel, media_type="application/octet-stream")


async def _kit(services: ServicesOf) -> tuple[str, bytes]:
    """Its defaults are the ladder's game and clock."""
    if not (kit_of := (await services.offers()).kit):
        raise NotFound("This arena has no kit.")
    ladder = await ladders.latest_settings(services.database)
    settings = (
        Settings(game=ladder.game, rules=ladder.rules, move_time=ladder.move_time)
        if ladder
        else Settings(rules="money")
    )
    return await asyncio.to_thread(kit_of, settings)


@lru_cache(1)
def _as_html(markdown: str) -> Markup:
    """Any HTML in it stays text."""
    return Markup(MarkdownIt("js-default").render(markdown))
