"""The routes for whoever has a bot's token. Each function's docstring is its description in /openapi.json."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from dicecup_protocol.addresses import API_PATH
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server.http.parameters import Number, ServicesOf
from dicecup_server.records.errors import Conflict
from dicecup_server.records.settings import Settings
from dicecup_server.records.uploads import Upload, Uploads
from dicecup_server.results.versions import versions_of
from dicecup_server.store import ladders, registry, uploads
from dicecup_server.tournaments.hosting import NO_UPLOADS

PATH = f"{API_PATH}/uploads"
NOT_OWNER = "The token is not that of any registered bot, or has been revoked."
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}


async def _owner(
    services: ServicesOf,
    response: Response,
    shown: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> str:
    if not (await services.offers()).uploads:
        raise Conflict(NO_UPLOADS)
    if not shown or not (bot := await registry.owner_of(services.database, shown.credentials.strip())):
        raise HTTPException(HTTPStatus.UNAUTHORIZED, NOT_OWNER, {"WWW-Authenticate": "Bearer"})
    response.headers.update(PRIVATE)
    return bot


Owner = Annotated[str, Depends(_owner)]

router = APIRouter(prefix=PATH, dependencies=[Depends(_owner)])


@router.post("", status_code=HTTPStatus.ACCEPTED)
async def upload_bot(
    services: ServicesOf,
    bot: Owner,
    request: Request,
    file: Annotated[str, Query(min_length=1, max_length=100)],
    game: str | None = None,
) -> Upload:
    """The body is the `file`: a bot's one source file, or a zip of its folder. `game` is by default the ladder's."""
    if not file.isprintable() or "/" in file or "\\" in file or file.startswith("."):
        raise DicecupError(f"{quoted(file)} is not the plain name of a file.")
    if not (code := await request.body()):
        raise DicecupError(f"{quoted(file)} is empty.")
    game = game or (await ladders.latest_settings(services.database) or Settings).game
    number = await services.control.submit(bot, file, game, code)
    return await _one(services, bot, number)


@router.get("")
async def list_uploads(services: ServicesOf, bot: Owner) -> Uploads:
    """The bot's latest versions, each with the result of its check and its log."""
    return await versions_of(services.database, bot, await services.control.unbuildable(bot))


@router.post("/{version}/use", status_code=HTTPStatus.ACCEPTED)
async def use_version(services: ServicesOf, bot: Owner, version: Number) -> Upload:
    """Goes back to a version. It is checked again, and then plays with the rating that it had."""
    await services.control.use(bot, version)
    return await _one(services, bot, version)


@router.post("/withdraw")
async def withdraw_bot(services: ServicesOf, bot: Owner, game: str | None = None) -> Uploads:
    """From the ladder and from new tournaments, of one game or of all. It finishes those that have begun."""
    await services.control.withdraw(bot, game)
    return await list_uploads(services, bot)


@router.get("/{version}/code", response_class=Response)
async def download_code(services: ServicesOf, bot: Owner, version: Number) -> Response:
    """The file as it was uploaded."""
    code = await uploads.code_of(services.database, uploads.Version(bot, version))
    return Response(code.data, headers=PRIVATE, media_type="application/octet-stream")


async def _one(services: ServicesOf, bot: str, number: int) -> Upload:
    return next(each for each in (await list_uploads(services, bot)).versions if each.version == number)
