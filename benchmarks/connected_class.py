"""A class that connects to an arena: 100 bots, 10 of them broken in different ways, play a Swiss to its end."""

import asyncio
import contextlib
import csv
import io
import json
import os
import random
import secrets
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import httpx
import uvloop
from load import DICECUP, on_its_own_core
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

FLAWS = [
    *("never connects", "has a wrong token", "plays only Nim", "never answers", "is too slow now and then"),
    *("plays illegal moves", "crashes for good", "sends no JSON", "floods", "drops and comes back"),
]
NAMES = [*FLAWS, "<script>", "=1+1", *(f"Élève {number}" for number in range(88))]


async def student(url, name, token):
    rng = random.Random(name)
    hello = {"type": "hello", "protocol": 1, "token": "x" if name == "has a wrong token" else token}
    while name != "never connects":
        with contextlib.suppress(ConnectionClosed):
            async with connect(url.replace("http", "ws") + "/play", proxy=None) as socket:
                await socket.send(json.dumps(hello | {"games": ["nim" if name == "plays only Nim" else "backgammon"]}))
                async for frame in socket:
                    if (turn := json.loads(frame))["type"] == "turn" and not await answer(socket, name, turn, rng):
                        break
        if name != "drops and comes back":
            return


async def answer(socket, name, turn, rng):
    """False to hang up."""
    if name == "crashes for good" or (name == "drops and comes back" and rng.random() < 0.05):
        return False
    await asyncio.sleep(1.3 if name == "is too slow now and then" and rng.random() < 0.02 else rng.uniform(0, 0.01))
    move = "25/0" if name == "plays illegal moves" and rng.random() < 0.1 else rng.choice(turn["legal"])["move"]
    reply = {"type": "move", "id": turn["id"], "move": move}
    for _ in range({"never answers": 0, "floods": 1000}.get(name, 1)):
        await socket.send(str(reply) if name == "sends no JSON" else json.dumps(reply))
    return True


async def rehearse(url, folder):
    async def dicecup(*arguments):
        command = [*DICECUP, *arguments, "--url", url]
        done = await asyncio.to_thread(subprocess.run, command, cwd=folder, stdout=subprocess.PIPE, check=True)
        return done.stdout.decode()

    roster = "AI, spring term;\r\n\r\nName;Email\r\n" + "".join(f"{name};\r\n" for name in NAMES)
    (folder / "class.csv").write_bytes(roster.encode("cp1252"))
    await dicecup("bot", "register", "--roster", "class.csv", "--output", "tokens.csv")
    tokens = [row["token"] for row in csv.DictReader(io.StringIO((folder / "tokens.csv").read_text("utf-8-sig")))]
    students = [asyncio.create_task(student(url, *entry)) for entry in zip(NAMES, tokens, strict=True)]
    start, options = time.monotonic(), ["--format", "swiss", "--pairs", "2", "--move-time", "1", "--absent-after", "10"]
    report = json.loads(await dicecup("tournament", "create", "--all", *options, "--wait", "--json"))
    print(f"{report['status']}: {report['finished_pairs']:,} pairs in {time.monotonic() - start:.0f} s")
    print(await dicecup("verify", "1"), end="")
    board = list(csv.DictReader(io.StringIO(await dicecup("leaderboard", "--tournament", "1", "--csv"))))
    print(f"forfeits by the sound bots: {sum(int(row['forfeits']) for row in board if row['bot'] not in FLAWS)}")
    async with httpx.AsyncClient(base_url=f"{url}/api/v1", trust_env=False) as http:
        for flaw in FLAWS:
            forfeits = (await http.get("/forfeits", params={"bot": flaw})).json()
            print(f"  {flaw}: {dict(Counter(forfeit['ending'] for forfeit in forfeits))}")
    for task in students:
        task.cancel()


os.environ["DICECUP_ADMIN_TOKEN"] = secrets.token_hex(16)
with (
    tempfile.TemporaryDirectory() as name,
    on_its_own_core([*DICECUP, "serve", "--port", "0", "--json"], cwd=name) as (_, url),
):
    uvloop.run(rehearse(url, Path(name)))
