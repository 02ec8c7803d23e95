import asyncio
import contextlib

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from dicecup_server.records import limits


async def test_only_the_play_path_is_a_websocket(arena):
    with pytest.raises(InvalidStatus, match="404"):
        await connect(arena.url.replace("http", "ws") + "/other", proxy=None)


async def test_http_connections_that_say_nothing_are_closed(arena, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_CONNECTIONS", 2)
    monkeypatch.setattr(limits, "HTTP_SECONDS", 0.5)
    silent = [await asyncio.open_connection("127.0.0.1", arena.http.base_url.port) for _ in range(4)]
    assert await arena.get("/bots") == []
    for reader, writer in silent:
        with contextlib.suppress(ConnectionError):
            assert await asyncio.wait_for(reader.read(), 5) == b""
        writer.close()


async def test_a_request_may_come_a_byte_at_a_time_and_its_response_closes_the_connection(arena):
    reader, writer = await asyncio.open_connection("127.0.0.1", arena.http.base_url.port)
    for byte in b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n":
        writer.write(bytes([byte]))
        await asyncio.sleep(0.001)
    response = await reader.read()
    writer.close()
    assert b"connection: close" in response.lower()
    assert response.endswith(b'{"status":"ok"}')
