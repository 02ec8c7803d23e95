"""A database that is locked, full or down: the tournament waits, says why, and loses nothing."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from dicecup_server.verify.tournament import verify
from tests.support.arena import endings, eventually, running_arena


async def under_way(arena):
    await arena.bot("ada", think=0.001), await arena.bot("bob")
    tournament = await arena.create("ada", "bob", pairs=30, absent_after=0)
    await arena.until(tournament, lambda found: found["finished_pairs"])
    return tournament


async def ends_whole(arena, tournament):
    played = endings(await arena.finish(tournament)) == ["played"] * 60
    return played and (await verify(arena.services.reader, tournament)).ok


async def limit_pages(arena, pages):
    async with arena.parts.database.write() as connection:
        await connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")


@pytest.mark.slow
async def test_a_full_database(impatient, arena):
    tournament = await under_way(arena)
    await limit_pages(arena, 1)
    await arena.until(tournament, lambda found: "disk is full" in (found["note"] or ""))
    assert (await arena.http.get(arena.url + "/healthz")).status_code == 503
    await asyncio.sleep(0.2)
    backlog = arena.parts.writer.backlog
    await asyncio.sleep(0.3)
    assert arena.parts.writer.backlog == backlog
    await limit_pages(arena, 10**9)
    assert await ends_whole(arena, tournament)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("dicecup_server.store.database.BUSY_MS", 100)
    monkeypatch.setattr("dicecup_server.store.writer.RETRY_SECONDS", 0.05)


@pytest.mark.slow
async def test_a_locked_database(impatient, arena):
    tournament = await under_way(arena)
    with closing(sqlite3.connect("arena.db", check_same_thread=False)) as intruder:
        await asyncio.to_thread(intruder.execute, "BEGIN IMMEDIATE")
        await eventually(lambda: "locked" in (arena.parts.writer.trouble or ""))
    assert await ends_whole(arena, tournament)


async def test_postgresql_restarting(postgres):
    async with running_arena(postgres.new_database()) as arena:
        tournament = await under_way(arena)
        await asyncio.to_thread(postgres.stop)
        try:
            await eventually(lambda: arena.parts.writer.trouble)
            refusal = await arena.http.get(f"/tournaments/{tournament}")
            await arena.bot("ada")  # bots can still connect
        finally:
            await asyncio.to_thread(postgres.start)
        assert (refusal.status_code, "cannot be used" in refusal.json()["detail"]) == (503, True)
        assert await ends_whole(arena, tournament)


REFUSAL = {
    "sqlite": ["CREATE TRIGGER no BEFORE INSERT ON moves WHEN new.pair = 2 BEGIN SELECT raise(ABORT, 'too odd'); END"],
    "postgresql": [
        "CREATE FUNCTION no() RETURNS trigger "
        "AS 'BEGIN RAISE ''too odd'' USING ERRCODE = ''54000''; END' LANGUAGE plpgsql",
        "CREATE TRIGGER no BEFORE INSERT ON moves FOR EACH ROW WHEN (new.pair = 2) EXECUTE PROCEDURE no()",
    ],
}


async def test_a_pair_that_can_never_be_stored_costs_that_pair_alone_and_is_reported(location):
    async with running_arena(location) as arena:
        async with arena.parts.database.write() as connection:
            for statement in REFUSAL[connection.dialect.name]:
                await connection.exec_driver_sql(statement)
        await arena.bot("ada", capacity=5), await arena.bot("bob", capacity=5)
        matches = await arena.finish(await arena.create("ada", "bob", pairs=5))
        assert endings(matches) == ["played"] * 4 + ["not_stored"] * 2 + ["played"] * 4
        assert "too odd" in (await arena.get("/tournaments/1/report"))["incidents"][0]["reason"]
        assert (await verify(arena.services.reader, 1)).ok
