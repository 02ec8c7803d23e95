"""A real `dicecup serve` on one core, and light bots for it in this process, on another."""

import asyncio
import contextlib
import gc
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time

import httpx
import msgspec
import psutil
from websockets.asyncio.client import connect
from websockets.asyncio.server import broadcast
from websockets.exceptions import ConnectionClosed

from dicecup_server.connections.listener import allow_many_sockets
from dicecup_server.records.settings import Settings
from dicecup_server.referee.spec import Fixture, TournamentSpec

SEED = "benchmark"
DICECUP = [sys.executable, "-m", "dicecup_server"]
CORES = psutil.Process().cpu_affinity()


class Play(msgspec.Struct):
    move: str


class Heard(msgspec.Struct):
    """As little of a message as a bot can read."""

    type: str
    id: int = 0
    match: str = ""
    legal: list[msgspec.Raw] = []


read_message, read_play = msgspec.json.Decoder(Heard).decode, msgspec.json.Decoder(Play).decode


@contextlib.contextmanager
def on_its_own_core(command, **options):
    """Runs a server that prints its URL as JSON."""
    psutil.Process().cpu_affinity(CORES[:1])
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options) as server:
        psutil.Process().cpu_affinity(CORES[1:])
        try:
            yield server, json.loads(server.stdout.readline())["url"]
        finally:
            server.terminate()


class Load:
    def __init__(self, server, url, http):
        self.server, self.url, self.http = server, url, http
        self.replies = 0
        self.round_trips_ms = []  # from a reply to the next turn of the same pair
        self.tasks = []
        self._pair_of, self._replied_at = {}, {}

    def share_all_cores(self):
        """As they would for a user."""
        for process in psutil.Process(), self.server, *self.server.children():
            for thread in process.threads():
                psutil.Process(thread.id).cpu_affinity(CORES)

    async def post(self, path, body=None):
        return (await self.http.post(path, json=body)).raise_for_status().json()

    async def get(self, path, **query):
        return (await self.http.get(path, params=query)).raise_for_status().json()

    async def bots(self, count, think=lambda: 0.0):
        """`think` gives the seconds that each move takes."""
        names = [secrets.token_hex(6) for _ in range(count)]
        for name in names:
            token = (await self.post("/bots", {"name": name}))["token"]
            socket = await connect(self.url.replace("http", "ws") + "/play", compression=None, proxy=None)
            await socket.send(json.dumps({"type": "hello", "protocol": 1, "token": token}))
            self.tasks.append(asyncio.create_task(self._play(socket, think)))
        return names

    async def tournament(self, bots, watched_pairs=0, positions=(), **settings):
        """Round trips are recorded in the first `watched_pairs` pairs."""
        body = {"bots": bots, "seed": SEED, "positions": positions, "settings": settings}
        number = (await self.post("/tournaments", body))["tournament"]
        spec = TournamentSpec(number, Settings(), bots, SEED)
        for pair in range(watched_pairs):
            self._pair_of |= {spec.match_id(Fixture(pair, 0, 0, 1), mirror): (number, pair) for mirror in (0, 1)}
        return number

    async def rate(self, seconds):
        """Replies a second; forced moves come on top."""
        before, start = self.replies, time.perf_counter()
        await asyncio.sleep(seconds)
        return (self.replies - before) / (time.perf_counter() - start)

    async def _play(self, socket, think):
        loop = asyncio.get_running_loop()
        with contextlib.suppress(ConnectionClosed):
            while True:
                message = read_message(await socket.recv(decode=False))
                if message.type != "turn":
                    continue
                pair = self._pair_of.get(message.match)
                if pair and (replied_at := self._replied_at.pop(pair, None)):
                    self.round_trips_ms.append(1000 * (time.perf_counter() - replied_at))
                if seconds := think():
                    loop.call_later(seconds, self._reply, socket, message, pair)
                else:
                    self._reply(socket, message, pair)

    def _reply(self, socket, turn, pair):
        move = read_play(turn.legal[turn.id % len(turn.legal)]).move
        broadcast([socket], msgspec.json.encode({"type": "move", "id": turn.id, "move": move}), text=True)
        self.replies += 1
        self._replied_at[pair] = time.perf_counter()


@contextlib.asynccontextmanager
async def loaded_arena(database=None, options=(), command=DICECUP):
    allow_many_sockets()
    gc.disable()  # a pause of this process would make all of its bots late at once
    token = secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as folder:
        command = [*command, "serve", "--port", "0", "--json", "--db", database or f"{folder}/load.db", *options]
        with on_its_own_core(command, env=os.environ | {"DICECUP_ADMIN_TOKEN": token}) as (server, url):
            client = {"headers": {"Authorization": f"Bearer {token}"}, "trust_env": False, "timeout": 120}
            async with httpx.AsyncClient(base_url=f"{url}/api/v1", **client) as http:
                yield Load(server, url, http)


def megabytes(process):
    return process.memory_info().rss / 1e6
