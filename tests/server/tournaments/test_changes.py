"""Extending and deleting."""

from collections import Counter

import pytest

from dicecup_protocol.dice import DiceMode
from dicecup_server.records.bots import OwnBot
from dicecup_server.records.reports import Status
from dicecup_server.records.settings import NewTournament, Settings
from dicecup_server.referee.spec import Fixture, TournamentSpec
from dicecup_server.store.lock import DatabaseLock
from dicecup_server.store.tournaments import set_status
from dicecup_server.tournaments import changes
from dicecup_server.verify import verify
from tests.support.arena import running_arena
from tests.support.commands import dicecup, json_of, without_times


@pytest.mark.parametrize(
    "settings", [{}, {"format": "swiss", "rounds": 2, "dice": "common"}], ids=["round robin", "swiss"]
)
@pytest.mark.slow
async def test_an_extension_has_new_secret_dice_and_verifies(location, settings):
    async with running_arena(location) as arena:
        for name in "abcd":
            await arena.bot(name, capacity=4)
        before = await arena.finish(await arena.create(*"abcd", rules="dice", **settings))
        extended = (await arena.post("/tournaments/1/extend", {"pairs": 3})).json()
        assert (extended["status"], extended["total_pairs"]) == ("running", 2 * len(before))
        assert extended["extensions"][0]["seed"] is None
        after = await arena.finish(1)
        report = await arena.until(1, lambda found: found["analysed_pairs"] == found["total_pairs"])
        assert without_times(after)[0]["moves"] == without_times(before)[0]["moves"]
        assert set(Counter(frozenset(match["bots"]) for match in after).values()) == {8}
        assert report["extensions"][0]["seed"] not in (None, report["seed"])
        verification = await verify(arena.services.reader, 1)
        assert (verification.problems, verification.luck_checked) == ([], True)
        foreseen = TournamentSpec(
            1, Settings(game="nim", rules="dice", dice=DiceMode(report["settings"]["dice"])), "abcd", "a seed"
        )
        added = after[len(before) :: 2]
        assert [m["start"] for m in added] != [foreseen.start(Fixture(m["pair"], m["round"], 0, 1)) for m in added]


async def test_a_running_tournament_is_extended_without_losing_its_pair_in_flight(arena):
    ada = await arena.connect("ada")
    await arena.bot("bob")
    await arena.create("ada", "bob", move_time=60)
    turn = await ada.next("turn")
    for pairs in 1, 2:
        await arena.post("/tournaments/1/extend", {"pairs": pairs})
    await ada.answer(turn)
    seen = arena.autoplay(ada)
    assert [match["round"] for match in await arena.finish(1)] == [0, 0, 1, 1, 2, 2, 3, 3]
    assert {message["type"] for message in seen} == {"turn", "end"}
    assert (await verify(arena.services.reader, 1)).ok


@pytest.mark.slow
async def test_an_extended_swiss_can_be_extended_again_before_it_has_finished(arena):
    wires = [await arena.connect(name) for name in "abcd"]
    await arena.create(*"abcd", format="swiss", rounds=2, move_time=60)
    assert "who meets whom" in (await arena.post("/tournaments/1/extend", {"pairs": 1})).text
    for wire in wires:
        arena.autoplay(wire)
    await arena.finish(1)
    await changes.extend(arena.parts.database, 1, 1)  # behind the arena's back, so that it stays unplayed
    assert (await arena.post("/tournaments/1/extend", {"pairs": 1})).status_code == 200
    assert len(await arena.finish(1)) == 24
    assert (await verify(arena.services.reader, 1)).problems == []


async def start_as_play_does(arena):
    await arena.token("ada"), await arena.token("bob")
    own_bots = dict.fromkeys(["ada", "bob"], OwnBot("random", None, None))
    new = NewTournament(bots=["ada", "bob"], settings=Settings(game="nim", rules="split", luck=False, pairs=1))
    await arena.parts.director.create(new, own_bots)
    await set_status(arena.parts.database, 1, Status.RUNNING)


async def test_the_seed_is_not_revealed_while_another_process_plays(arena):
    await start_as_play_does(arena)
    async with DatabaseLock(arena.parts.database, 1).holding():
        assert "is playing tournament 1" in (await arena.post("/tournaments/1/cancel")).text
    assert (await arena.progress(1))["seed"] is None
    assert (await arena.post("/tournaments/1/cancel")).json()["status"] == "cancelled"


async def test_extending_what_a_killed_play_has_left_does_not_make_the_arena_play_it(arena):
    await start_as_play_does(arena)
    assert (await arena.post("/tournaments/1/extend", {"pairs": 1})).json()["total_pairs"] == 2
    assert arena.parts.director.running(1) is None


async def test_what_cannot_be_changed_is_refused_with_the_cause(arena):
    await arena.create("ada", "bob")
    assert "pause or cancel" in (await arena.delete("/tournaments/1")).text
    assert "from 1 to" in (await arena.post("/tournaments/1/extend", {"pairs": 0})).text
    await arena.post("/tournaments/1/cancel")
    assert "ended early" in (await arena.post("/tournaments/1/extend", {"pairs": 1})).text
    assert (await arena.delete("/tournaments/7")).status_code == 404


@pytest.mark.slow
async def test_after_a_delete_the_boards_are_as_if_it_had_never_been_played(location):
    async def boards():
        asked = [await arena.get(path, game="nim", rules="dice") for path in ("/leaderboard", "/timing", "/errors")]
        return asked, await arena.get("/career", bot="ada"), await arena.get("/forfeits", bot="ada")

    async with running_arena(location) as arena:
        await arena.bot("ada"), await arena.bot("bob"), await arena.bot("cy")
        await arena.until(await arena.create("ada", "bob", rules="dice"), lambda found: found["analysed_pairs"])
        before = await boards()
        await arena.finish(await arena.create("ada", "bob", "cy", rules="dice", dice="common", pairs=2))
        assert await boards() != before
        assert (await arena.delete("/tournaments/2")).status_code == 204
        assert await boards() == before
        assert await arena.create("ada", "bob") == 3


@pytest.mark.slow
def test_a_tournament_of_play_is_extended_resumed_and_deleted_in_its_database():
    dicecup("play", "random", "random", "--game", "nim", "--pairs", 1)
    assert json_of("tournament", "extend", 1, "--pairs", 2)["status"] == "paused"
    assert json_of("play", "--resume", 1)["finished_pairs"] == 3
    assert json_of("verify", 1)["ok"]
    assert json_of("tournament", "delete", 1) == {"tournament": 1, "deleted": True}
    assert json_of("leaderboard", "--game", "nim") == []
