"""A bot that needs nothing but the websockets library: DICECUP_TOKEN=... python websocket_bot.py"""

import asyncio
import json
import os
import random

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

URL = os.environ.get("DICECUP_URL", "http://127.0.0.1:8750").replace("http", "ws", 1).rstrip("/") + "/play"


def choose(turn):
    return random.choice(turn["legal"])  # turn["board"] and turn["dice"] are there to do better


async def main():
    async for socket in connect(URL):  # it connects again whenever the connection drops
        try:
            await socket.send(json.dumps({"type": "hello", "protocol": 1, "token": os.environ["DICECUP_TOKEN"]}))
            async for frame in socket:
                message = json.loads(frame)
                if message["type"] == "turn":
                    await socket.send(
                        json.dumps({"type": "move", "id": message["id"], "move": choose(message)["move"]})
                    )
                elif message["type"] == "error":
                    print(message["message"])
        except ConnectionClosed:
            pass
        if socket.close_code == 1008:
            raise SystemExit("The arena refused the bot.")
        await asyncio.sleep(0.5)


asyncio.run(main())
