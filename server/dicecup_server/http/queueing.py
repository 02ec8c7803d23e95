"""Costly responses are made one at a time, which bounds the memory, and all who wait for the same one share it."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute


class ResponseQueue:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting: dict[str, asyncio.Task[Response]] = {}

    async def answer(self, key: str, make: Callable[[], Awaitable[Response]]) -> Response:
        if key not in self._waiting:
            self._waiting[key] = asyncio.create_task(self._in_turn(key, make))
        return await asyncio.shield(self._waiting[key])

    async def _in_turn(self, key: str, make: Callable[[], Awaitable[Response]]) -> Response:
        async with self._turn:
            del self._waiting[key]  # whoever asks from now on must get a fresher one
            return await make()


class QueuedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def queued(request: Request) -> Response:
            queue: ResponseQueue = request.app.state.services.queue
            return await queue.answer(f"{request.url.path}?{request.url.query}", lambda: handle(request))

        return queued
