import hashlib
import logging
from pathlib import Path

import pytest

from dicecup_server.records import limits
from tests.support.arena import ADMIN_TOKEN


async def operations(arena, reading):
    paths = (await arena.http.get(arena.url + "/openapi.json")).json()["paths"]
    return [
        (method, arena.url + path.format(tournament=1, pair=0, match=0, version=1))
        for path, methods in paths.items()
        for method in methods
        if (method == "get") == reading
    ]


@pytest.mark.parametrize(
    "authorization", ["", "Bearer", "Bearer wrong", f"Basic {ADMIN_TOKEN}", "Bearer {bot}", "Bearer é"]
)
async def test_every_change_needs_the_admin_token(arena, authorization):
    await arena.create("ada", "bob")
    before = await arena.get("/bots"), await arena.get("/tournaments/1/report") | {"note": None}
    changes = await operations(arena, reading=False)
    open_ones = [change for change in changes if change[1].split("/")[5] in ("uploads", "guests", "join")]
    assert (len(changes), len(open_ones)) == (22, 7)
    for method, url in set(changes) - set(open_ones):
        headers = {"Authorization": authorization.format(bot=arena.tokens["ada"]).encode()}
        assert (await arena.http.request(method, url, headers=headers, json={"name": "ada"})).status_code == 401
    assert (await arena.get("/bots"), await arena.get("/tournaments/1/report") | {"note": None}) == before


async def test_no_reply_or_log_shows_a_token_or_an_unrevealed_seed(arena, caplog):
    caplog.set_level(logging.INFO)
    seed = "the secret seed"
    await arena.bot("ada"), await arena.bot("bob")
    tournament = await arena.create("ada", "bob", "late", seed=seed)
    running = await arena.until(tournament, lambda found: found["finished_pairs"])
    replies = [await arena.http.get(url) for _, url in await operations(arena, reading=True)]
    replies.append(await arena.post("/tournaments", {"seed": seed}))
    shown = caplog.text + "".join(reply.text for reply in replies)
    assert not [secret for secret in (seed, ADMIN_TOKEN, *arena.tokens.values()) if secret in shown]
    assert arena.tokens["ada"].encode() not in b"".join(path.read_bytes() for path in Path().glob("arena.db*"))  # noqa: ASYNC240
    await arena.bot("late")
    await arena.finish(tournament)
    assert (await arena.progress(tournament))["seed"] == seed
    assert running["commitment"] == hashlib.sha256(f"{running['salt']}:{seed}".encode()).hexdigest()


async def test_common_dice_are_withheld_while_others_may_still_get_them(arena):
    tournament = await arena.create("ada", "bob", dice="common")
    assert (await arena.http.get(f"/tournaments/{tournament}/matches")).status_code == 409


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"bots": ["ada"]}, 422, "from 2 to"),
        ({"bots": ["ada", "ada"]}, 422, "more than once"),
        ({"bots": ["ada", "eve"]}, 404, "'eve'"),
        ({"bots": [str(number) for number in range(1001)]}, 422, "1,000 bots"),
        ({"seed": "\0"}, 422, "printable"),
        ({"positions": ["4HPwATDgc/ABMA", "x"]}, 422, "Start position 2"),
        ({"settings": {"pairs": 0}}, 422, "at least 1"),
        ({"settings": {"pairs": 10**30}}, 422, "1,000,000 pairs"),
        ({"settings": {"move_time": "nan"}}, 422, "move time"),
        ({"settings": {"grace": -1}}, 422, "grace"),
        ({"settings": {"concurrency": 0}}, 422, "concurrency"),
        ({"settings": {"rounds": 3}}, 422, "Only a Swiss"),
        ({"settings": {"format": "swiss", "rounds": 0}}, 422, "from 1 to 100 rounds"),
        ({"settings": {"test": {"h0": 0.1, "h1": 0.1}}}, 422, "h0 must be below h1"),
        ({"settings": {"test": {"alpha": "nan"}}}, 422, "error rates"),
        ({"settings": {"game": "chess"}}, 422, "backgammon, nim"),
        ({"settings": {"move_tim": 1}}, 422, "move_tim"),
        ({"positions": ["x" * limits.REQUEST_BYTES]}, 413, "at most"),
    ],
)
async def test_a_bad_tournament_is_refused_with_its_cause(arena, change, status, cause):
    await arena.token("ada"), await arena.token("bob")
    response = await arena.post("/tournaments", {"bots": ["ada", "bob"]} | change)
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert await arena.get("/tournaments") == []


@pytest.mark.parametrize("body", [b"{", b"\xff", b"[" * 100_000, b'{"name": "\\ud800"}'], ids=range(4))
async def test_an_unreadable_body_is_the_senders_fault(arena, body):
    headers = {"Authorization": f"Bearer {ADMIN_TOKEN}", "Content-Type": "application/json"}
    assert (await arena.http.post("/bots", content=body, headers=headers)).status_code in (400, 422)


@pytest.mark.parametrize(("name", "status"), [("", 422), ("x" * 65, 422), ("a\0", 422), ("\x1b[2J", 422), ("ada", 409)])
async def test_bad_names(arena, name, status):
    await arena.token("ada")
    assert (await arena.post("/bots", {"name": name})).status_code == status


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/tournaments/7", 404),
        ("/tournaments/7/matches", 404),
        ("/leaderboard?tournament=7", 404),
        ("/tournaments/99999999999999999999", 422),
        ("/bots?limit=1001", 422),
        ("/timing?game=chess", 422),
        ("/leaderboard?anchor=nobody", 404),
        ("/timing?game=nim&tournament=1", 422),
    ],
)
async def test_bad_questions(arena, path, status):
    assert (await arena.http.get(path)).status_code == status


async def test_lists_are_paged(arena):
    for name in "abc":
        await arena.token(name)
    await arena.connect("b")
    assert [(bot["name"], bot["connections"]) for bot in await arena.get("/bots", offset=1, limit=1)] == [("b", 1)]


async def test_health_and_metrics(arena):
    await arena.bot("ada"), await arena.bot("bob")
    matches = await arena.finish(await arena.create("ada", "bob", "gone", absent_after=0))
    assert (await arena.http.get(arena.url + "/healthz")).json() == {"status": "ok"}
    lines = (await arena.http.get(arena.url + "/metrics")).text.splitlines()
    metrics = {name: float(value) for name, value in (line.split() for line in lines if line[0] != "#")}
    assert metrics["dicecup_moves_total"] == sum(len(match["moves"]) for match in matches)
    assert metrics['dicecup_forfeits_total{ending="absent"}'] == 4
    assert (metrics["dicecup_connections"], metrics["dicecup_writer_queue_pairs"]) == (2, 0)
    assert metrics["dicecup_loop_lag_seconds_count"] > 0


async def test_an_all_time_board_has_one_scale_and_says_which(arena):
    async def scales():
        board = await arena.get("/leaderboard", game="nim", rules="dice")
        return {(row["points_scale"], row["adjusted_points"] is None) for row in board}

    await arena.bot("ada"), await arena.bot("bob")
    await arena.until(await arena.create("ada", "bob", rules="dice"), lambda found: found["analysed_pairs"])
    assert await scales() == {("adjusted", False)}
    await arena.finish(await arena.create("ada", "bob", rules="dice", luck=False))
    assert await scales() == {("raw", True)}


async def test_an_analysis_is_made_anew_at_the_depth_that_is_asked_for(arena):
    await arena.bot("ada"), await arena.bot("bob")
    await arena.finish(number := await arena.create("ada", "bob", rules="dice", luck=False))
    refused, taken = [await arena.post(f"/tournaments/{number}/analyse?judge_depth={depth}") for depth in (0, 2)]
    assert refused.status_code == 422
    assert taken.json()["settings"]["judge_depth"] == 2
