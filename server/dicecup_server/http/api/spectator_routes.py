"""The routes for spectators. Each function's docstring is its description in /openapi.json."""

from typing import Any

from fastapi import APIRouter

from dicecup_protocol.addresses import API_PATH
from dicecup_protocol.messages import json_schema
from dicecup_server.http.parameters import Bots, Limit, Number, Offset, ServicesOf
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.views import Career, Forfeit, LivePair, PairReplay

router = APIRouter(prefix=API_PATH)


@router.get("/tournaments/{tournament}/live")
async def list_live_pairs(
    services: ServicesOf, tournament: Number, offset: Offset = 0, limit: Limit = 100
) -> list[LivePair]:
    """The pairs that are being played."""
    return await services.spectators.live_pairs(tournament, offset, limit)


@router.get("/tournaments/{tournament}/pairs")
async def list_pairs(
    services: ServicesOf, tournament: Number, bots: Bots, offset: Offset = 0, limit: Limit = 100
) -> list[MatchRecord]:
    """Both matches of each finished pair that has every `bot` given, without moves, the last in the schedule first."""
    return await services.spectators.finished_pairs(tournament, bots, offset, limit)


@router.get("/tournaments/{tournament}/pairs/{pair}")
async def show_pair(services: ServicesOf, tournament: Number, pair: Number) -> PairReplay:
    """Both matches with their boards. Of a live pair, only the rolls that both matches have played."""
    return await services.spectators.replay(tournament, pair)


@router.get("/career")
async def show_career(services: ServicesOf, bot: str) -> Career:
    """A bot's tournaments, and its record against each opponent."""
    return await services.spectators.career(bot)


@router.get("/forfeits")
async def list_forfeits(services: ServicesOf, bot: str, offset: Offset = 0, limit: Limit = 100) -> list[Forfeit]:
    """A bot's forfeits with their reasons, the latest first."""
    return await services.spectators.forfeits(bot, offset, limit)


@router.get("/protocol")
async def show_protocol() -> dict[str, Any]:
    """The JSON Schema of the messages on the bots' websocket."""
    return json_schema()
