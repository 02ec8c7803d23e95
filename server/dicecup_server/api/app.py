"""The HTTP application: its routes, its guard, and how a mistake becomes a response."""

from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import select

from dicecup_protocol.errors import DicecupError, quoted
from dicecup_server.api.guard import Guard
from dicecup_server.api.routes import ServicesOf, router
from dicecup_server.records import Conflict, NotFound, Unavailable
from dicecup_server.services import Services

STATUSES = {NotFound: HTTPStatus.NOT_FOUND, Conflict: HTTPStatus.CONFLICT, Unavailable: HTTPStatus.SERVICE_UNAVAILABLE}


def create_app(services: Services, admin_token: str) -> FastAPI:
    # FastAPI's own pages of documentation load their scripts from elsewhere.
    app = FastAPI(title="Dicecup", version=version("dicecup"), docs_url=None, redoc_url=None)
    app.state.services = services
    app.include_router(router)
    app.add_api_route("/healthz", health)
    app.add_api_route("/healthz", health, methods=["HEAD"], include_in_schema=False)
    app.add_api_route("/metrics", metrics, response_class=Response)
    app.add_middleware(Guard, admin_token)
    app.exception_handler(DicecupError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_malformed)
    return app


async def health(services: ServicesOf) -> dict[str, str]:
    """200 while the arena can play and store pairs; otherwise 503, with the reason."""
    if services.writer.trouble:
        raise Unavailable(services.writer.trouble)
    async with services.database.read() as connection:
        await connection.execute(select(1))
    return {"status": "ok"}


async def metrics(services: ServicesOf) -> Response:
    """In Prometheus's text format."""
    return Response(services.metrics.render(), media_type=CONTENT_TYPE_LATEST)


async def _refuse(_: Request, mistake: DicecupError) -> JSONResponse:
    return JSONResponse({"detail": str(mistake)}, STATUSES.get(type(mistake), HTTPStatus.UNPROCESSABLE_ENTITY))


async def _refuse_malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    """Without FastAPI's echo of the input, which may hold a seed."""
    first = error.errors()[0]
    return await _refuse(request, DicecupError(f"{first['msg']}: {quoted('.'.join(map(str, first['loc'])))}."))
