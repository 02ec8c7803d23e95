"""Where a command acts, when there is both an arena at the default address and a default database."""

import asyncio
import shutil
from pathlib import Path

import pytest

import dicecup_server as dicecup
from dicecup_protocol import DicecupError
from dicecup_server.records.errors import Unavailable
from dicecup_server.results import changes, choice
from dicecup_server.results.remote import Remote
from tests.support.arena import ADMIN_TOKEN, running_arena

CHANGES = {
    "cancel": lambda number, *place: changes.steer(number, "cancel", *place),
    "pause": lambda number, *place: changes.steer(number, "pause", *place),
    "extend": lambda number, *place: changes.extend(number, 1, *place),
    "delete": changes.delete,
}


@pytest.fixture(autouse=True)
def admin(monkeypatch):
    monkeypatch.setenv("DICECUP_ADMIN_TOKEN", ADMIN_TOKEN)


@pytest.fixture
async def both(arena, monkeypatch):
    """The file has a release's eleven tournaments, and the arena three."""
    monkeypatch.setattr(choice, "DEFAULT_URL", arena.url)
    shutil.copy(Path(__file__).parents[2] / "releases/0.2.0/results.sqlite", "dicecup.db")
    for _ in range(3):
        await changes.steer(await arena.create("ada", "bob"), "pause", None, arena.url)
    return arena


@pytest.mark.slow
async def test_a_number_that_both_have_is_refused_by_every_change_and_both_are_named(both):
    for change in CHANGES.values():
        with pytest.raises(DicecupError, match=r"In dicecup\.db it is .* fay, gus.* On the arena it is .* ada, bob"):
            await change(1, None, None)
    assert (await both.progress(1))["status"] == "paused"
    assert await choice.find_tournament("dicecup.db", None, 1)


async def test_a_number_that_only_one_has_means_that_one(both):
    assert (await changes.delete(4, None, None))[1] == "dicecup.db"
    assert await both.create("ada", "bob") == 4
    assert await asyncio.to_thread(dicecup.export, 4) == []
    assert (await changes.steer(4, "cancel", None, None))[1] == both.url
    deleted, place = await changes.delete(4, None, None)
    assert (deleted.bots, place) == (["ada", "bob"], both.url)


async def test_an_arena_in_trouble_is_not_taken_to_lack_the_number(both, monkeypatch):
    async def refuse(*_):
        raise Unavailable("The database is locked.")

    monkeypatch.setattr(Remote, "tournament", refuse)
    with pytest.raises(DicecupError, match=r"may have a tournament 4 too.*Give --db"):
        await changes.delete(4, None, None)


async def test_a_command_that_reads_says_which_it_took(both, caplog):
    assert await choice.choose_source(None, None) == ("dicecup.db", both.url)
    assert "from dicecup.db, and not from the arena" in caplog.text
    assert await choice.choose_source(None, None, is_arenas=True) == (None, both.url)


async def test_the_database_of_the_environment_never_leads_to_another_arena(both, monkeypatch):
    monkeypatch.setenv("DICECUP_DB", "dicecup.db")
    with pytest.raises(DicecupError, match=r"none is running on dicecup\.db"):
        await CHANGES["cancel"](1, None, None)


async def test_a_database_leads_to_its_own_arena(location, monkeypatch):
    async with running_arena(location) as arena:
        monkeypatch.setattr(choice, "DEFAULT_URL", arena.url)
        number = await arena.create("ada", "bob")
        assert [(await CHANGES[name](number, location, None))[1] for name in ("pause", "delete")] == [arena.url] * 2
