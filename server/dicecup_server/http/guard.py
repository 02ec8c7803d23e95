"""Stands before every route, so that none can forget it: changes need the admin token, and bodies are bounded."""

import hmac
from collections.abc import Mapping
from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dicecup_server.records import limits

NOT_ADMIN = "Changes need the arena's admin token, and this one is missing or wrong; set DICECUP_ADMIN_TOKEN."
FROM_ELSEWHERE = "A page of another site may change nothing here."


class Guard:
    def __init__(self, app: ASGIApp, admin_token: str, open_paths: Mapping[str, int]) -> None:
        """The `open_paths` need no admin token. Each comes with the most bytes that a body may have there."""
        self._app, self._open_paths = app, open_paths
        self._admin_token = admin_token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        own_limit = next(
            (most for path, most in self._open_paths.items() if f"{scope['path']}/".startswith(f"{path}/")), None
        )
        if scope["method"] not in ("GET", "HEAD") and (
            refusal := self._refusal_of_change(scope, own_limit is not None)
        ):
            await refusal(scope, receive, send)
            return
        received, most = 0, own_limit or limits.REQUEST_BYTES

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > most:
                raise HTTPException(
                    HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A request's body may have at most {most:,} bytes."
                )
            return message

        # The server sees the first scope, and so leaves the body out.
        await self._app({**scope, "method": "GET"} if scope["method"] == "HEAD" else scope, receive_within_limit, send)

    def _refusal_of_change(self, scope: Scope, is_open: bool) -> JSONResponse | None:
        headers = Headers(scope=scope)
        if _may_be_from_another_site(headers):
            return JSONResponse({"detail": FROM_ELSEWHERE}, HTTPStatus.FORBIDDEN)
        if not is_open and not self._is_admin(headers):
            return JSONResponse({"detail": NOT_ADMIN}, HTTPStatus.UNAUTHORIZED, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_admin(self, headers: Headers) -> bool:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode("latin-1"), self._admin_token)


def _may_be_from_another_site(headers: Headers) -> bool:
    """Over plain HTTP a browser does not say. But no other site may send it these two types without our leave."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] != "same-origin"
    kind = headers.get("content-type", "").partition(";")[0].strip().lower()
    return "origin" in headers and kind not in ("application/json", "application/octet-stream")
