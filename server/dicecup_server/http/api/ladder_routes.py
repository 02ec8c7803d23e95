"""The ladder's routes. Each function's docstring is its description in /openapi.json."""

from fastapi import APIRouter

from dicecup_protocol.addresses import API_PATH
from dicecup_server.http.api.routes import ADMIN
from dicecup_server.http.parameters import ServicesOf
from dicecup_server.records.ladder import Ladder, LadderSettings
from dicecup_server.records.scope import Scope

router = APIRouter(prefix=f"{API_PATH}/ladder")


@router.get("")
async def show_ladder(
    services: ServicesOf,
    game: str | None = None,
    rules: str | None = None,
    versions: bool = False,
    history: bool = False,
    season: str | None = None,
) -> Ladder:
    """By default the last that was started, with each bot's latest version, and without the ratings' histories."""
    return await services.reader.ladder(Scope(None, game, rules), versions, history, season)


@router.post("/start", dependencies=ADMIN)
async def start_ladder(services: ServicesOf, settings: LadderSettings) -> Ladder:
    """Starts the ladder of that game, rules and season, with the ratings that it had. Any other stops."""
    await services.control.start_ladder(settings)
    return await services.reader.ladder(Scope())


@router.post("/stop", dependencies=ADMIN)
async def stop_ladder(services: ServicesOf) -> Ladder:
    """Its ratings are kept; pairs in flight are dropped."""
    await services.control.stop_ladder()
    return await services.reader.ladder(Scope())
