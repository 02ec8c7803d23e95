"""Stands before every route, so that none can forget it: changes need the admin token, and bodies are bounded."""

import hmac
from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dicecup_server.records import limits

TOO_LARGE = f"A request's body may have at most {limits.REQUEST_BYTES:,} bytes."
NOT_ADMIN = "Changes need the arena's admin token, and this one is missing or wrong; set DICECUP_ADMIN_TOKEN."


class Guard:
    def __init__(self, app: ASGIApp, admin_token: str) -> None:
        self._app = app
        self._admin_token = admin_token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] not in ("GET", "HEAD") and not self._is_admin(Headers(scope=scope)):
            refusal = JSONResponse({"detail": NOT_ADMIN}, HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limits.REQUEST_BYTES:
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, TOO_LARGE)
            return message

        await self._app(scope, receive_within_limit, send)

    def _is_admin(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode("latin-1"), self._admin_token)
