import asyncio
import contextlib
import resource
import tempfile
from pathlib import Path

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from dicecup_server.connections.listener import allow_many_sockets
from dicecup_server.records import limits
from tests.support.arena import running_arena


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


@pytest.mark.parametrize("half_closes", [False, True])
@pytest.mark.parametrize(
    ("request_line", "has_body"),
    [
        ("GET /api/v1/leaderboard", True),
        ("GET http://arena.example:80/api/v1/leaderboard", True),
        ("\r\nGET HTTP://arena.example?offset=0", True),
        ("HEAD /", False),
        ("HEAD /api/v1/bots", False),
        ("HEAD /static/pages.css", False),
    ],
)
async def test_requests_that_every_server_must_take(arena, request_line, has_body, half_closes):
    reader, writer = await asyncio.open_connection("127.0.0.1", arena.http.base_url.port)
    writer.write(f"{request_line} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
    if half_closes:
        writer.write_eof()
    head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    writer.close()
    assert (head.split()[1], bool(body), b"content-length: 0" in head) == (b"200", has_body, False)


@pytest.mark.parametrize("message", [b'"\xff"', [b'"\xc3', b'("']], ids=["whole", "fragments"])
async def test_a_text_frame_that_is_not_utf_8_fails_the_connection(arena, message):
    wire = await arena.connect("ada")
    with contextlib.suppress(ConnectionClosed):
        await wire.socket.send(message, text=True)
    assert await wire.close_code() == 1007


def test_as_many_sockets_are_allowed_as_the_system_will(monkeypatch):
    """As on macOS, whose hard limit says that there is none."""
    limits = [256, resource.RLIM_INFINITY]

    def set_limits(_, wanted):
        if wanted[0] > 10_240:
            raise ValueError("current limit exceeds maximum limit")
        limits[:] = wanted

    monkeypatch.setattr(resource, "getrlimit", lambda _: limits)
    monkeypatch.setattr(resource, "setrlimit", set_limits)
    allow_many_sockets()
    assert limits[0] == 10_240


async def test_pages_are_served_whatever_the_temporary_folder_is_called(monkeypatch):
    (folder := Path("t" * 150).absolute()).mkdir()  # noqa: ASYNC240
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    async with running_arena("arena.db") as arena:
        assert await arena.get("/bots") == []
