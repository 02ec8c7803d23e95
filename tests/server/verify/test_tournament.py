import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dicecup_bots.judges import load_judge
from dicecup_server.records.errors import Conflict
from dicecup_server.verify.tournament import verify
from tests.support.commands import json_of


@pytest.mark.parametrize(
    ("tampering", "problem"),
    [
        ("UPDATE tournaments SET seed = 'another'", "hash"),
        ("UPDATE moves SET dice = '6-6' WHERE number = 0", "the seed gives"),
        ("UPDATE moves SET move = '24/1' WHERE number = 2", "not a legal play"),
        ("DELETE FROM moves WHERE number = 3", "does not follow"),
        ("DELETE FROM moves WHERE number > 9", "do not follow"),
        ("UPDATE matches SET points = 4", "do not follow"),
        ("UPDATE matches SET ending = 'timeout'", "do not follow"),
        ("UPDATE matches SET first_bot = second_bot", "schedule"),
        ("DELETE FROM matches WHERE pair = 1", "should be 4"),
        ("UPDATE tallies SET first_wins = first_wins + 1", "leaderboard"),
    ],
)
@pytest.mark.slow
async def test_tampering_is_found(arena, tampering, problem):
    await arena.bot("ada"), await arena.bot("bob")
    tournament = await arena.create("ada", "bob", game="backgammon", pairs=2, luck=False)
    await arena.finish(tournament)
    assert (await verify(arena.services.reader, tournament)).ok
    with closing(sqlite3.connect("arena.db")) as database, database:
        database.execute(tampering)
    verification = await verify(arena.services.reader, tournament)
    assert not verification.ok
    assert problem in verification.problems[0]


async def test_a_running_tournament_cannot_be_verified(arena):
    with pytest.raises(Conflict, match="only once it has ended"):
        await verify(arena.services.reader, await arena.create("ada", "bob"))


@pytest.mark.parametrize(
    ("tampering", "problem"),
    [
        ("UPDATE analyses SET adjusted = adjusted + 0.01 WHERE pair = 1", "with luck taken out"),
        ("UPDATE analyses SET notes = json_set(notes, '$[0][0]', 9)", "luck or loss of move 1"),
        ("UPDATE tallies SET adjusted = adjusted + 0.01", "adjusted_points"),
        ("UPDATE tallies SET adjusted_squared = adjusted_squared + 1", "adjusted_points_error"),
        ("UPDATE tournaments SET judge = 'an older judge'", None),
    ],
)
@pytest.mark.slow
async def test_luck_is_worked_out_again_or_it_says_why_not(arena, tampering, problem):
    await arena.bot("ada"), await arena.bot("bob")
    await arena.until(
        await arena.create("ada", "bob", rules="dice", pairs=3), lambda found: found["analysed_pairs"] == 3
    )
    assert (await verify(arena.services.reader, 1)).ok
    with closing(sqlite3.connect("arena.db")) as database, database:
        database.execute(tampering)
    verification = await verify(arena.services.reader, 1)
    assert (verification.ok, verification.luck_checked) == (not problem, bool(problem))
    assert problem in verification.problems[0] if problem else "an older judge" in verification.luck


@pytest.mark.slow
def test_the_first_releases_luck_is_worked_out_again_by_its_own_network():
    shutil.copy(Path(__file__).parents[2] / "releases/0.1.0/results.sqlite", "dicecup.db")
    verification = json_of("verify", 1)
    assert (verification["ok"], verification["luck_checked"]) == (True, True)
    assert json_of("tournament", "show", 1)["judge"] != load_judge("backgammon", "money").identity
