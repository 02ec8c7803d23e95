"""The routes for bots and tournaments. Each function's docstring is its description in /openapi.json."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.security import HTTPBearer

from dicecup_protocol.addresses import API_PATH
from dicecup_server.http.parameters import Limit, Number, Offset, ServicesOf
from dicecup_server.records import limits
from dicecup_server.records.bots import Credentials, Joining, NewBot, NewName, RegisteredBot
from dicecup_server.records.errors import Conflict
from dicecup_server.records.reports import Tournament
from dicecup_server.records.results import MatchRecord
from dicecup_server.records.settings import NewExtension, NewTournament

ADMIN = [Depends(HTTPBearer(auto_error=False))]  # only describes; the guard is what enforces it

JOIN_PATH, JOIN_BYTES = f"{API_PATH}/join", 4096

router = APIRouter(prefix=API_PATH)


@router.post("/admin/check", status_code=HTTPStatus.NO_CONTENT, dependencies=ADMIN)
async def check_admin_token() -> None:
    """Changes nothing. It only tells whether the token is right."""


@router.get("/bots")
async def list_bots(services: ServicesOf, offset: Offset = 0, limit: Limit = 100) -> list[RegisteredBot]:
    """Oldest first."""
    return await services.reader.bots(offset, limit)


@router.post("/bots", status_code=HTTPStatus.CREATED, dependencies=ADMIN)
async def register_bot(services: ServicesOf, bot: NewBot) -> Credentials:
    """The token is shown this once."""
    return (await services.control.register([bot.name]))[0]


@router.post("/bots/batch", status_code=HTTPStatus.CREATED, dependencies=ADMIN)
async def register_bots(services: ServicesOf, bots: list[NewBot]) -> list[Credentials]:
    """All of them, or none."""
    return await services.control.register([bot.name for bot in bots])


@router.post("/bots/rotate", dependencies=ADMIN)
async def rotate_token(services: ServicesOf, bot: NewBot) -> Credentials:
    """A new token for the same owner, who keeps the bot's uploads. Connections with the old one are closed."""
    return await services.control.rotate(bot.name)


@router.post("/bots/revoke", status_code=HTTPStatus.NO_CONTENT, dependencies=ADMIN)
async def revoke_token(services: ServicesOf, bot: NewBot) -> None:
    """Closes the bot's connections. Its results stay. Registering the name again erases its uploads."""
    await services.control.revoke(bot.name)


@router.post("/bots/rename", status_code=HTTPStatus.NO_CONTENT, dependencies=ADMIN)
async def rename_bot(services: ServicesOf, names: NewName) -> None:
    """Everywhere, past results included. It keeps its token, its connections and its uploads."""
    await services.control.rename(names.name, names.new_name)


@router.post("/join", status_code=HTTPStatus.CREATED)
async def join(services: ServicesOf, joining: Joining) -> Credentials:
    """Registers a new name for whoever has the arena's join code. The token is shown this once."""
    with services.door.admitting(joining.code, (await services.offers()).join_code):
        return (await services.control.register([joining.name.strip()], True))[0]


@router.get("/games")
async def list_games(services: ServicesOf) -> list[tuple[str, str]]:
    """Each game and set of rules that has had a tournament, the latest first."""
    return await services.reader.games()


@router.get("/tournaments")
async def list_tournaments(services: ServicesOf, offset: Offset = 0, limit: Limit = 100) -> list[Tournament]:
    """Oldest first."""
    return await services.reader.tournaments(offset, limit)


@router.post("/tournaments", status_code=HTTPStatus.CREATED, dependencies=ADMIN)
async def create_tournament(services: ServicesOf, new: NewTournament) -> Tournament:
    """It starts at once, with whichever of its bots are connected."""
    return await show_tournament(services, await services.control.create(new))


@router.get("/tournaments/{tournament}")
async def show_tournament(services: ServicesOf, tournament: Number) -> Tournament:
    """Its settings and progress; cheap enough to poll."""
    return await services.reader.tournament(tournament)


@router.post("/tournaments/{tournament}/pause", dependencies=ADMIN)
async def pause_tournament(services: ServicesOf, tournament: Number) -> Tournament:
    """Pairs in flight are played to their end."""
    await services.control.pause(tournament)
    return await show_tournament(services, tournament)


@router.post("/tournaments/{tournament}/resume", dependencies=ADMIN)
async def resume_tournament(services: ServicesOf, tournament: Number) -> Tournament:
    await services.control.resume(tournament)
    return await show_tournament(services, tournament)


@router.post("/tournaments/{tournament}/cancel", dependencies=ADMIN)
async def cancel_tournament(services: ServicesOf, tournament: Number) -> Tournament:
    """Ends it for good, and reveals its seed. Finished pairs stay; those in flight are dropped."""
    await services.control.cancel(tournament)
    return await show_tournament(services, tournament)


@router.post("/tournaments/{tournament}/extend", dependencies=ADMIN)
async def extend_tournament(services: ServicesOf, tournament: Number, extension: NewExtension) -> Tournament:
    """Adds so many pairs to each pairing, on a new secret seed."""
    await services.control.extend(tournament, extension.pairs)
    return await show_tournament(services, tournament)


@router.delete("/tournaments/{tournament}", status_code=HTTPStatus.NO_CONTENT, dependencies=ADMIN)
async def delete_tournament(services: ServicesOf, tournament: Number) -> None:
    """Removes it for good, with all its results. It must not be running."""
    await services.control.delete(tournament)


@router.post("/tournaments/{tournament}/analyse", dependencies=ADMIN)
async def analyse_tournament(services: ServicesOf, tournament: Number, judge_depth: float | None = None) -> Tournament:
    """Starts its luck analysis anew, with the arena's present judge; at the depth that it had, unless one is given."""
    await services.control.analyse(tournament, judge_depth)
    return await show_tournament(services, tournament)


@router.get("/tournaments/{tournament}/positions")
async def list_start_positions(services: ServicesOf, tournament: Number) -> list[str]:
    """The start positions that it was given, once it has ended."""
    if not (await services.reader.tournament(tournament)).status.ended:
        raise Conflict("The start positions are shown once the tournament has ended.")
    return await services.reader.positions(tournament)


@router.get("/tournaments/{tournament}/matches")
async def list_matches(
    services: ServicesOf,
    tournament: Number,
    from_pair: Offset = 0,
    pairs: Annotated[int, Query(ge=1, le=limits.PAGE_PAIRS)] = limits.PAGE_PAIRS,
) -> list[MatchRecord]:
    """Both matches of each of the next finished pairs, with their moves."""
    await services.spectators.open_tournament(tournament)
    return await services.reader.matches(tournament, from_pair, pairs)
