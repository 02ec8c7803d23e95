import asyncio
import itertools
import time
from pathlib import Path

import pytest
from websockets.asyncio.server import serve

from dicecup_bots.catalog import parse_bot
from dicecup_protocol import DicecupError
from dicecup_runner.wire import client
from dicecup_server.results.reader import Reader
from dicecup_server.results.remote import Remote
from tests.support.arena import endings, eventually
from tests.support.bots import PYTHON, playing, write_files
from tests.support.commands import free_port


@pytest.mark.slow
async def test_it_comes_back_after_a_drop_and_loses_nothing(arena, monkeypatch):
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{free_port()}")  # which must be passed by
    await arena.bot("other", think=0.005)
    async with playing(arena.url, await arena.token("ours")):
        tournament = await arena.create("ours", "other", pairs=4)
        await arena.until(tournament, lambda found: found["finished_pairs"])
        arena.parts.lobby.connections("ours")[0].socket.transport.abort()
        assert set(endings(await arena.finish(tournament))) == {"played"}


SLOW_TO_LOAD = """
import os, time
if os.path.exists("unloadable"):
    os.remove("unloadable")
    raise ImportError
time.sleep(0.7)
def choose(turn):
    time.sleep(0.02)
    if turn.position == "7" and not os.path.exists("done"):
        {trouble}
    return turn.legal[0]
"""


@pytest.mark.parametrize(
    ("trouble", "expected"),
    [
        ("open('done', 'w'); open('unloadable', 'w'); os._exit(1)", {"resigned"}),
        ("open('done', 'w'); os.system('sleep 60')", {"timeout"}),
        ("os._exit(1)", {"resigned"}),
        ("return '\\ud800'", {"illegal_move"}),
    ],
    ids=["dies once", "hangs in a child", "always dies", "returns no text"],
)
@pytest.mark.slow
async def test_a_workers_trouble_costs_that_match_at_most(arena, trouble, expected):
    write_files({"mine.py": SLOW_TO_LOAD.format(trouble=trouble)})
    await arena.bot("other", capacity=2)
    async with playing(arena.url, await arena.token("ours"), "mine.py", capacity=2):
        tournament = await arena.create("ours", "other", pairs=2, positions=["7", "9-9"], move_time=0.6, grace=30)
        first, *others = endings(await arena.finish(tournament))
    assert first in expected
    assert others == ["played"] * 3


WHERE_AND_WHY = """
import os
from dicecup_protocol import Choice
def choose(turn):
    if turn.position == "7":
        raise KeyError("<b>\\x1b[2J\\n" + "x" * 100_000)
    return Choice(turn.legal[0], nodes=os.getpid(), depth=3, value=-0.25)
"""


@pytest.mark.slow
async def test_a_match_stays_on_one_worker_and_what_the_bot_says_is_stored(arena):
    write_files({"mine.py": WHERE_AND_WHY})
    await arena.bot("other", capacity=3, think=0.001)
    async with playing(arena.url, await arena.token("ours"), "mine.py", capacity=3):
        await eventually(lambda: len(arena.parts.lobby.connections("ours")) == 3)
        matches = await arena.finish(await arena.create("ours", "other", pairs=9, positions=["7", *["20-30"] * 8]))
    assert matches[0]["reason"].endswith("It resigned: choose() raised KeyError. Only its owner has the details.")
    moves = [[move for move in match["moves"] if move["bot"] == "ours" and move["wall_ms"]] for match in matches[2:]]
    workers = [{move["nodes"] for move in own} for own in moves]
    assert ({len(each) for each in workers}, len(set.union(*workers))) == ({1}, 3)
    assert {(move["depth"], move["search_value"]) for own in moves for move in own} == {(3, -0.25)}
    assert matches[0]["fingerprints"] == [parse_bot("mine.py").built().fingerprint, None]


@pytest.mark.slow
async def test_a_cancelled_tournaments_search_is_not_in_the_next_ones_way(arena):
    hanging = "import time\ndef choose(turn):\n    open('asked', 'w'); time.sleep(60 * (turn.position == '7'))"
    write_files({"mine.py": hanging + "\n    return turn.legal[0]"})
    await arena.bot("other")
    async with playing(arena.url, await arena.token("ours"), "mine.py"):
        hung = await arena.create("ours", "other", positions=["7"], move_time=600)
        await eventually(Path("asked").exists)
        await arena.post(f"/tournaments/{hung}/cancel")
        tournament = await arena.create("ours", "other", positions=["4"], grace=30)
        assert endings(await arena.finish(tournament)) == ["played"] * 2


async def test_it_stops_when_its_token_is_refused_or_revoked(arena):
    async with playing(arena.url, "wrong") as task:
        with pytest.raises(DicecupError, match="not that of any registered bot"):
            await task
    async with playing(arena.url, await arena.token("ours")) as task:
        await eventually(lambda: arena.parts.lobby.connections("ours"))
        await arena.post("/bots/revoke", {"name": "ours"})
        with pytest.raises(DicecupError, match="revoked"):
            await task


@pytest.mark.slow
async def test_it_backs_off_from_an_arena_that_accepts_and_closes():
    attempts = []

    async def hang_up(socket):
        attempts.append(time.monotonic())
        await socket.close(1013)

    async with (
        serve(hang_up, "127.0.0.1", 0) as server,
        playing(f"127.0.0.1:{server.sockets[0].getsockname()[1]}", "t"),
    ):
        await eventually(lambda: len(attempts) == 5)
    waits = [later - earlier for earlier, later in itertools.pairwise(attempts)]
    assert all(wait > 0.045 * 2**number for number, wait in enumerate(waits))


async def test_it_gives_up_on_an_arena_that_it_has_never_reached(monkeypatch):
    monkeypatch.setattr(client, "FIRST_CONTACT_SECONDS", 0.1)
    async with playing(f"127.0.0.1:{free_port()}", "token") as task:
        with pytest.raises(DicecupError, match="No arena answers"):
            await task


SPILLS = {
    "exits": ("sys.exit('s3cret')", "It exited with status 1"),
    "chatters": ("print('s3cret', flush=True)", "Its move was not legal"),
    "babbles": ("print('s3cret\\nagain', flush=True)", "The program printed"),
}


@pytest.mark.parametrize("how", SPILLS)
@pytest.mark.slow
async def test_another_persons_arena_is_told_only_the_kind_of_a_fault(arena, how, caplog):
    line, kind = SPILLS[how]
    write_files({"bot.py": f"import sys\nprint('ready', flush=True)\nfor _ in sys.stdin: {line}"})
    await arena.bot("other")
    async with playing(arena.url, await arena.token("ours"), f"program:command={PYTHON} bot.py"):
        await arena.finish(await arena.create("ours", "other", grace=30))
    assert kind in (await arena.get("/forfeits", bot="ours"))[0]["reason"]
    assert "s3cret" not in str(await Reader(arena.parts.database).matches(1, 0, 1))
    assert "s3cret" in caplog.text


async def test_a_redirect_is_named_and_not_followed():
    async def redirect(reader, writer):
        path = (await reader.readuntil(b"\r\n\r\n")).split()[1]
        writer.write(b"HTTP/1.1 301 Moved\r\nContent-Length: 0\r\nLocation: https://127.0.0.1:1/club%b\r\n\r\n" % path)
        writer.close()

    async with await asyncio.start_server(redirect, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with playing(url, "a token") as client, Remote(url) as remote:
            for attempt in client, remote.tournament(1):
                with pytest.raises(DicecupError, match=r"redirects to 'https://127\.0\.0\.1:1/club'; .* --url"):
                    await attempt
