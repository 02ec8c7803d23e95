"""The HTTP application: its routes, its guard, and how a mistake becomes a response."""

from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import select
from starlette.exceptions import HTTPException

from dicecup_protocol.addresses import API_PATH
from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server.http.api import guest_routes, ladder_routes, result_routes, routes, spectator_routes, upload_routes
from dicecup_server.http.guard import Guard
from dicecup_server.http.pages import bot_routes, front_routes, standing_routes
from dicecup_server.http.pages import guest_routes as guest_pages
from dicecup_server.http.pages import routes as pages
from dicecup_server.http.pages.rendering import note_root, page
from dicecup_server.http.parameters import ServicesOf
from dicecup_server.http.services import Services
from dicecup_server.records import limits
from dicecup_server.records.errors import Conflict, NotFound, TooMany, Unavailable

STATUSES = {
    NotFound: HTTPStatus.NOT_FOUND,
    Conflict: HTTPStatus.CONFLICT,
    TooMany: HTTPStatus.TOO_MANY_REQUESTS,
    Unavailable: HTTPStatus.SERVICE_UNAVAILABLE,
}
HEADINGS = {HTTPStatus.CONFLICT: "Not yet", HTTPStatus.UNPROCESSABLE_ENTITY: "That address has a mistake"}


def create_app(services: Services, admin_token: str) -> FastAPI:
    # FastAPI's own pages of documentation load their scripts from elsewhere.
    app = FastAPI(title="Dicecup", version=version("dicecup"), servers=[{"url": "."}], docs_url=None, redoc_url=None)
    app.state.services = services
    for module in routes, result_routes, spectator_routes, ladder_routes, upload_routes, guest_routes:
        app.include_router(module.router)
    for module in front_routes, pages, bot_routes, standing_routes, guest_pages:
        app.include_router(module.router)
    app.mount("/static", StaticFiles(packages=[("dicecup_server.http.pages", "static")]))
    app.add_api_route("/healthz", health)
    app.add_api_route("/metrics", metrics, response_class=Response)
    open_paths = {
        upload_routes.PATH: limits.UPLOAD_BYTES,
        guest_routes.PATH: guest_routes.BODY_BYTES,
        routes.JOIN_PATH: routes.JOIN_BYTES,
    }
    app.add_middleware(Guard, admin_token, open_paths)
    app.exception_handler(DicecupError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_malformed)
    app.exception_handler(HTTPException)(_refuse_unrouted)
    return app


async def health(services: ServicesOf) -> dict[str, str]:
    """200 while the arena can play and store pairs; otherwise 503, with the reason."""
    if trouble := await services.control.storage_trouble():
        raise Unavailable(trouble)
    async with services.database.read() as connection:
        await connection.execute(select(1))
    return {"status": "ok"}


async def metrics(services: ServicesOf) -> Response:
    """In Prometheus's text format."""
    return Response(await services.control.metrics(), media_type=CONTENT_TYPE_LATEST)


async def _refusal(request: Request, status: HTTPStatus, detail: str) -> Response:
    """A page for a browser that asked for one, and otherwise JSON."""
    if "text/html" in request.headers.get("accept", "") and not request.url.path.startswith(API_PATH):
        await note_root(request)
        return await page("refusal.html", status, heading=HEADINGS.get(status, status.phrase), detail=detail)
    return JSONResponse({"detail": detail}, status)


async def _refuse(request: Request, mistake: DicecupError) -> Response:
    return await _refusal(request, STATUSES.get(type(mistake), HTTPStatus.UNPROCESSABLE_ENTITY), str(mistake))


async def _refuse_unrouted(request: Request, error: HTTPException) -> Response:
    detail = "There is nothing at this address." if error.status_code == HTTPStatus.NOT_FOUND else error.detail
    refusal = await _refusal(request, HTTPStatus(error.status_code), detail)
    refusal.headers.update(error.headers or {})
    return refusal


async def _refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    """Without FastAPI's echo of the input, which may hold a seed."""
    first = error.errors()[0]
    return await _refuse(request, DicecupError(f"{first['msg']}: {quoted('.'.join(map(str, first['loc'])))}."))
