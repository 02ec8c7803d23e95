"""The pages about bots: all of them, one of them, and one's mistakes."""

from collections import defaultdict
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from dicecup_server.http.pages.rendering import ROWS, note_root, page
from dicecup_server.http.parameters import Offset, ScopeOf, ServicesOf
from dicecup_server.http.queueing import QueuedRoute
from dicecup_server.records import limits
from dicecup_server.records.bots import checked_name
from dicecup_server.records.losses import ErrorsBy, Worst, read_kind
from dicecup_server.records.scope import Scope

router = APIRouter(route_class=QueuedRoute, dependencies=[Depends(note_root)], include_in_schema=False)


@router.get("/bots")
async def bots(services: ServicesOf, offset: Offset = 0) -> Response:
    found = await services.reader.bots(offset, limits.PAGE_ITEMS + 1)
    return await page("bots.html", bots=found, offset=offset, rows=limits.PAGE_ITEMS)


@router.get("/bot")
async def bot(services: ServicesOf, name: str, offset: Offset = 0) -> Response:
    career, by_rules = await services.spectators.career(name), defaultdict(list)
    for record in career.records:
        by_rules[record.game, record.rules].append(record)
    ladders = {each[:2] for each in await services.reader.every_ladder()} & {*by_rules}
    scopes = [Scope(None, *each) for each in by_rules if each[0] == "backgammon"]
    scopes += [replace(each, ladder=True) for each in scopes if (each.game, each.rules) in ladders]
    losses = {
        scope: [row for by in ErrorsBy for row in await services.reader.losses(scope, by, name)] for scope in scopes
    }
    forfeits = await services.spectators.forfeits(name, offset, ROWS + 1)
    return await page(
        "bot.html",
        career=career,
        ladders=ladders,
        by_rules=by_rules,
        losses=losses,
        forfeits=forfeits,
        offset=offset,
        rows=ROWS,
    )


@router.get("/mistakes")
async def mistakes(
    services: ServicesOf, scope: ScopeOf, name: Annotated[str, Query(alias="bot")], kind: str, offset: Offset = 0
) -> Response:
    which = Worst(checked_name(name), (read_kind(kind),), 0, offset, ROWS + 1)
    found = await services.reader.worst(scope, which)
    return await page("mistakes.html", scope=scope, which=which, mistakes=found, offset=offset, rows=ROWS)
