"""From a template to a response, at a pace that leaves the arena's loop to the matches."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from jinja2 import Environment, PackageLoader, StrictUndefined

from dicecup_protocol.addresses import API_PATH
from dicecup_server.records import wording

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def link(path: str, **query: object) -> str:
    given = urlencode({key: value for key, value in query.items() if value not in (None, [], False)}, doseq=True)
    return f"{path}?{given}" if given else path


_templates = Environment(
    loader=PackageLoader("dicecup_server.http.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: "\N{EN DASH}" if value is None else value,
)
_templates.globals |= {"link": link, "wording": wording, "API_PATH": API_PATH}
_templates.filters |= {"commas": "{:,}".format, "signed": "{:+,}".format}


async def page(template: str, status: int = 200, **context: Any) -> HTMLResponse:
    html = await asyncio.to_thread(lambda: _templates.get_template(template).render(context))
    return HTMLResponse(html, status, HEADERS)


class RenderQueue:
    """One page is made at a time, and all who wait for the same one share it. During play, a rest follows each."""

    def __init__(self, is_playing: Callable[[], bool]) -> None:
        self._is_playing = is_playing
        self._turn = asyncio.Lock()
        self._waiting: dict[str, asyncio.Task[Response]] = {}
        self._rested_at = 0.0

    async def answer(self, key: str, make: Callable[[], Awaitable[Response]]) -> Response:
        if key not in self._waiting:
            self._waiting[key] = asyncio.create_task(self._in_turn(key, make))
        return await asyncio.shield(self._waiting[key])

    async def _in_turn(self, key: str, make: Callable[[], Awaitable[Response]]) -> Response:
        async with self._turn:
            await asyncio.sleep(self._rested_at - time.monotonic())
            del self._waiting[key]  # whoever asks from now on must get a fresher one
            cpu_start = time.process_time()
            try:
                return await make()
            finally:
                self._rested_at = time.monotonic() + (
                    min(time.process_time() - cpu_start, 1) if self._is_playing() else 0
                )


class QueuedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def queued(request: Request) -> Response:
            render_queue: RenderQueue = request.app.state.render_queue
            return await render_queue.answer(f"{request.url.path}?{request.url.query}", lambda: handle(request))

        return queued
