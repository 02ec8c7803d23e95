"""`dicecup serve` with bots in processes of their own, through crashes."""

import asyncio
import json
import os
import random
import re
import signal
import stat
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from dicecup_server.store import tournaments
from dicecup_server.store.database import Database
from tests.support.commands import dicecup, free_port, is_gone, json_of, lines_of, mistake_of, wait_for, without_times

PATIENCE = 60  # seconds; the HTTP process gives way to play, so it starts slowly on a busy machine


class Served:
    def __init__(self, start, location, port):
        self._start, self._location, self._port = start, location, port
        self.restart()

    def restart(self, **options):
        self.process = self._start("serve", "--db", self._location, "--port", self._port, "--json", **options)
        self.url = json.loads(self.process.stdout.readline())["url"]

    def connect(self, name, description):
        token = json_of("bot", "register", name)["token"]
        return self._start("bot", "run", description, "--capacity", 2, env=os.environ | {"DICECUP_TOKEN": token})

    def finished_pairs(self):
        found = httpx.get(f"{self.url}/api/v1/tournaments", trust_env=False, timeout=PATIENCE).json()
        return found[0]["finished_pairs"] if found else 0


def pairs_in(location):
    """Not over HTTP, or many more would be played while that process starts."""

    async def read():
        async with Database(location) as database:
            return (await tournaments.load(database, 1)).finished_pairs

    return asyncio.run(read())


@pytest.fixture
def serve(start, monkeypatch):
    port = free_port()
    monkeypatch.setenv("DICECUP_URL", f"http://127.0.0.1:{port}")
    return lambda location="arena.db": Served(start, location, port)


@pytest.mark.slow
def test_kills_at_random_moments_change_no_match(serve, start, location):
    arena, rng = serve(location), random.Random(1)
    Path("ada.py").write_text("import time\ndef choose(turn): time.sleep(0.01); return turn.legal[-1]")  # sets the pace
    arena.connect("ada", "ada.py"), arena.connect("bob", "mcts:simulations=80")
    settings = "--game", "nim", "--rules", "dice", "--pairs", 120, "--seed", "x"
    waiting = start("tournament", "create", "ada", "bob", *settings, "--wait", "--json")
    stored = wait_for(arena.finished_pairs, PATIENCE)
    for _ in range(4 if "://" in location else 8):
        stored = wait_for(lambda: (now := pairs_in(location)) > stored and now, PATIENCE)  # noqa: B023
        time.sleep(rng.uniform(0, 0.06))
        arena.process.kill()
        arena.process.wait()
        before, stored = stored, pairs_in(location)
        assert before <= stored < 120  # every kill came during play
        arena.restart()
    report = json.loads(waiting.communicate(timeout=120)[0])
    calm = json_of("play", "ada.py", "mcts:simulations=80,name=bob", *settings, "--db", "calm.db")
    assert report["leaderboard"] == calm["leaderboard"]
    assert without_times(lines_of("export", 1)) == without_times(lines_of("export", 1, "--db", "calm.db"))
    assert json_of("verify", 1)["ok"]


@pytest.mark.slow
def test_sigterm_stops_soon_and_blames_no_bot(serve):
    arena = serve()
    bots = [arena.connect(name, "random") for name in ("ada", "bob")]
    dicecup("tournament", "create", "ada", "bob", "--pairs", 5000, "--grace", 0)
    stored = wait_for(arena.finished_pairs)
    arena.process.terminate()
    assert arena.process.wait(5) == 0
    matches = lines_of("export", 1, "--db", "arena.db")
    assert len(matches) >= 2 * stored
    assert {match["ending"] for match in matches} == {"played"}

    workers = [worker for bot in bots for worker in bot.children(recursive=True)]
    bots[0].send_signal(signal.SIGINT), bots[1].kill()
    assert bots[0].wait(5) == 0
    wait_for(lambda: all(map(is_gone, workers)), 10)


@pytest.mark.slow
def test_an_operators_day(serve, start):
    arena = serve()
    token_file = Path("state/dicecup/admin-token")
    assert {stat.S_IMODE(path.stat().st_mode) for path in (token_file, Path("arena.db"))} == {0o600}
    assert "admin token" in mistake_of("bot", "register", "eve", env=os.environ | {"DICECUP_ADMIN_TOKEN": "wrong"})
    assert "already in use" in mistake_of("serve", "--db", "other.db", "--port", arena.url.rpartition(":")[2])
    token = dicecup("bot", "register", "ada").stdout.strip()
    Path("class.csv").write_text("Name\nbob\nada")
    assert "'ada': already registered" in mistake_of("bot", "register", "--roster", "class.csv", "-o", "tokens.csv")
    Path("class.csv").write_text("Name\nbob")
    dicecup("bot", "register", "--roster", "class.csv", "-o", "tokens.csv")
    assert re.fullmatch("name,token\nbob,[0-9a-f]{48}\n", Path("tokens.csv").read_text("utf-8-sig"))
    ada = start("bot", "run", "random", "--token", token, stderr=subprocess.PIPE)
    wait_for(lambda: [bot["connections"] for bot in json_of("bot", "list")] == [1, 0])

    assert "can be guessed" in dicecup("tournament", "create", "--all", "--seed", "42").stderr
    assert "Waiting for bob" in dicecup("tournament", "show", 1, "--db", "arena.db").stdout
    statuses = [json_of("tournament", action, 1)["status"] for action in ("pause", "resume", "cancel", "wait")]
    assert statuses == ["paused", "running", "cancelled", "cancelled"]
    assert "cancelled" in dicecup("tournament", "list").stdout
    dicecup("bot", "revoke", "ada")
    assert "revoked" in ada.communicate(timeout=10)[1]
    assert ada.returncode == 2


def test_no_arena(serve):
    assert "No arena answers" in mistake_of("leaderboard")


@pytest.mark.slow
def test_registered_bots_are_compared(serve):
    arena = serve()
    arena.connect("new", "champion:workers=1"), arena.connect("old", "random")
    assert json_of("compare", "new", "old", "--game", "nim", "--rules", "dice", "--h1", 0.2)["verdict"] == "better"


@pytest.mark.slow
def test_play_goes_on_when_the_http_process_dies_and_it_is_started_again(serve):
    arena = serve()
    arena.connect("ada", "random"), arena.connect("bob", "random")
    dicecup("tournament", "create", "ada", "bob", "--game", "nim", "--pairs", 99_999, "--grace", 0, "--no-luck")
    before = wait_for(arena.finished_pairs)
    (http,) = arena.process.children()
    assert http.nice() > arena.process.nice()
    http.kill()
    wait_for(lambda: is_gone(http))
    wait_for(lambda: arena.finished_pairs() > before)
    assert [row["forfeits"] for row in json_of("leaderboard", "--tournament", 1)] == [0, 0]
    (http,) = arena.process.children()
    arena.process.kill()
    wait_for(lambda: is_gone(http))


@pytest.mark.slow
@pytest.mark.parametrize("log", ["closed", "unread", "full"])
def test_a_log_that_cannot_be_written_costs_no_play(start, log):
    Path("noisy.py").write_text(
        "def choose(turn): print('x' * 9999); return 'no move' if turn.id % 2 else turn.legal[0]"
    )
    with Path("/dev/full").open("w") as full:
        stderr = full if log == "full" else subprocess.PIPE
        processes = [start("serve", "--port", 0, "--json", stderr=stderr)]
        url = json.loads(processes[0].stdout.readline())["url"]
        for name in "ada", "bob":
            token = json_of("bot", "register", name, "--url", url)["token"]
            processes.append(start("bot", "run", "noisy.py", "--token", token, "--url", url, stderr=stderr))
    for process in processes if log == "closed" else ():
        process.stderr.close()
        process.stderr = None
    dicecup("tournament", "create", "ada", "bob", "--game", "nim", "--pairs", 200, "--wait", "--url", url)
    assert {match["ending"] for match in lines_of("export", 1, "--url", url)} - {"played"} == {"illegal_move"}
