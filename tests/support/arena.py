"""An arena in the test's own process, and bots that speak the wire protocol with nothing of ours."""

import asyncio
import contextlib
import json

import httpx
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from dicecup_server.arena import open_arena
from dicecup_server.http.services import Services
from dicecup_server.tournaments.resources import Resources
from tests.support.http import STOPPING, in_this_process

ADMIN_TOKEN = "the-admin-token"


async def eventually(condition, seconds=180):
    pause = 0.005
    async with asyncio.timeout(seconds):
        while not (found := await result if asyncio.iscoroutine(result := condition()) else result):  # noqa: ASYNC110
            await asyncio.sleep(pause := min(1.1 * pause, 0.2))
    return found


class Wire:
    """One websocket, a message at a time."""

    def __init__(self, socket):
        self.socket = socket

    async def send(self, **message):
        await self.socket.send(json.dumps(message))

    async def next(self, kind=None, seconds=10):
        async with asyncio.timeout(seconds):
            while True:
                message = json.loads(await self.socket.recv())
                if kind in (None, message["type"]):
                    return message

    async def answer(self, turn):
        await self.send(type="move", id=turn["id"], move=turn["legal"][0]["move"])

    async def play(self, seen, think=0.0):
        async def ponder(turn):
            await asyncio.sleep(think)
            await self.answer(turn)

        with contextlib.suppress(ConnectionClosed, ExceptionGroup):
            async with asyncio.TaskGroup() as thoughts:
                async for frame in self.socket:
                    seen.append(message := json.loads(frame))
                    if message["type"] == "turn":
                        thoughts.create_task(ponder(message))

    async def close_code(self):
        await asyncio.wait_for(self.socket.wait_closed(), 10)
        return self.socket.close_code


class Harness:
    def __init__(self, arena):
        self.url, self.parts, self.services = arena.url, arena, Services(arena.database, arena.control)
        self.http = httpx.AsyncClient(base_url=arena.url + "/api/v1", trust_env=False, verify=False, timeout=60)
        self.tokens = {}
        self._sockets, self._tasks = [], []

    async def close(self):
        for socket in self._sockets:
            socket.transport.abort()
        for task in self._tasks:
            task.cancel()
        await self.http.aclose()

    async def post(self, path, body=None):
        return await self.http.post(path, json=body, headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})

    async def delete(self, path):
        return await self.http.delete(path, headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})

    async def get(self, path, **query):
        return (await self.http.get(path, params=query)).raise_for_status().json()

    async def token(self, name):
        if name not in self.tokens:
            self.tokens[name] = (await self.post("/bots", {"name": name})).raise_for_status().json()["token"]
        return self.tokens[name]

    async def open(self, **options):
        socket = await connect(self.url.replace("http", "ws") + "/play", proxy=None, **options)
        self._sockets.append(socket)
        return Wire(socket)

    async def connect(self, name, **hello):
        token, wire = await self.token(name), await self.open()
        await wire.send(type="hello", protocol=1, token=token, **hello)
        assert await wire.next() == {"type": "welcome", "protocol": 1, "bot": name}
        return wire

    def autoplay(self, wire, think=0.0):
        """From now on it makes the first legal play. Returns the list that its messages are added to."""
        seen = []
        self._tasks.append(asyncio.create_task(wire.play(seen, think)))
        return seen

    async def bot(self, name, think=0.0, **hello):
        return self.autoplay(await self.connect(name, **hello), think)

    async def create(self, *bots, seed="a seed", positions=(), **settings):
        for name in bots:
            await self.token(name)
        settings = {"game": "nim", "pairs": 1} | settings
        body = {"bots": bots, "seed": seed, "positions": positions, "settings": settings}
        return (await self.post("/tournaments", body)).raise_for_status().json()["tournament"]

    async def progress(self, tournament):
        return await self.get(f"/tournaments/{tournament}")

    async def until(self, tournament, condition):
        async def look():
            found = await self.progress(tournament)
            return condition(found) and found

        return await eventually(look)

    async def finish(self, tournament):
        """Its matches, once it has finished."""
        await self.until(tournament, lambda found: found["status"] == "finished")
        matches = []
        while page := await self.get(f"/tournaments/{tournament}/matches", from_pair=len(matches) // 2):
            matches += page
        return matches


@contextlib.asynccontextmanager
async def running_arena(location, port=0, **options):
    """In a task of its own, because a fixture is set up and torn down in different ones."""
    opened, done = asyncio.Future(), asyncio.Event()

    async def keep_open():
        # A nice analysis would starve on a busy machine.
        usual = {"http_runner": in_this_process, "resources": Resources.of_this_machine(niceness=0)}
        async with open_arena(location, "127.0.0.1", port, ADMIN_TOKEN, **usual | options) as arena:
            opened.set_result(Harness(arena))
            await done.wait()

    task = asyncio.create_task(keep_open())
    await asyncio.wait([opened, task], return_when=asyncio.FIRST_COMPLETED)
    try:
        if task.done():
            task.result()
        yield opened.result()
    finally:
        done.set()
        try:
            await task
            await opened.result().close()
        finally:
            await asyncio.gather(*STOPPING, return_exceptions=True)
            STOPPING.clear()


def endings(matches):
    return [match["ending"] for match in matches]
