"""Where the points go, held to the exported moves and to the SQL views."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
from sqlalchemy import text

import dicecup_server
from dicecup_protocol import load_game
from dicecup_protocol.games.backgammon.phases import phase_of
from dicecup_protocol.games.conformance import random_turns
from dicecup_server.store.database import Database
from tests.support.bots import write_files
from tests.support.commands import dicecup, json_of, mistake_of

START = [0, 0, 0, 0, 0, 5, 0, 3, 0, 0, 0, 0, 5, *[0] * 10, 2, 0]
WEAK = "expectimax:depth=1,eval=linear,name=weak"


def test_phases_are_as_players_would_call_them():
    game, seen = load_game("backgammon"), set()
    for position, _ in random_turns(game, 12):
        mine, theirs = game.board(position).values()
        has_contact = any(mine[own] and theirs[other] for own in range(25) for other in range(25) if own > 23 - other)
        is_home = not any(mine[6:])
        is_early = all(sum(map(min, side, START)) >= 11 for side in (mine, theirs))
        if has_contact:
            expected = "on the bar" if mine[24] else "bearing off against contact" if is_home else "contact"
        else:
            expected = "bear-off" if is_home else "race"
        seen.add(expected := "opening" if expected == "contact" and is_early else expected)
        assert phase_of(position) == expected
    assert len(seen) == 6


def losses_by_phase(moves):
    found = defaultdict(list)
    for move in moves:
        if move["loss"] is not None and move["dice"]:
            found[move["bot"], move["phase"]].append(move["normalised_loss"] or move["loss"])
    return {key: (len(each), pytest.approx(sum(each), abs=0.01)) for key, each in found.items()}


@pytest.mark.slow
async def test_sums_lists_and_views_agree_with_the_moves(location):
    dicecup("play", WEAK, "random", "--rules", "cube", "--pairs", 6, "--seed", "x", "--db", location)
    matches = dicecup_server.export(1, db=location)
    moves = [move for match in matches for move in match["moves"]]
    rows = dicecup_server.errors(by="phase", db=location)
    assert {(row["bot"], row["phase"]): (row["decisions"], row["total_loss"]) for row in rows} == losses_by_phase(moves)
    wrong = [move for move in moves if move["bot"] == "random" and move["best"]]
    takes = [move["normalised_loss"] for move in wrong if move["move"] == "take"]
    [row] = json_of("errors", "--bot", "random", "--kind", "Wrong-Take", "--db", location)
    assert (row["cube_error"], [each["loss"] for each in row["blunders"]]) == ("wrong take", sorted(takes)[::-1][:10])
    [rate] = json_of("errors", "--bot", "random", "--min-loss", 0.1, "--db", location)
    listed = [each["loss"] for each in rate["blunders"] + rate["cube_blunders"]]
    assert sorted(listed) == sorted(move["normalised_loss"] for move in wrong if move["normalised_loss"] >= 0.1)
    assert len(listed) > 20
    timed = dicecup_server.timing(by="phase", db=location)
    assert {(row["bot"], row["phase"]): row["moves"] for row in timed} == {
        (it["bot"], it["phase"]): it["decisions"] for it in rows
    }
    async with Database(location) as database, database.read() as connection:
        keys = "bot", "move", "wall_ms", "luck", "loss", "best", "normalised_loss"
        viewed = await connection.execute(
            text(f"SELECT {', '.join(keys)} FROM named_moves ORDER BY pair, mirror, number")
        )
        assert viewed.all() == [tuple(move[key] for key in keys) for move in moves]
        viewed = await connection.execute(
            text("SELECT first_bot, winner, first_adjusted_points FROM named_matches ORDER BY pair, mirror")
        )
        assert viewed.all() == [(it["bots"][0], it["winner"], it["adjusted_points"][0]) for it in matches]
    assert "No move of 'wek' has been judged here; those of" in mistake_of("errors", "--bot", "wek", "--db", location)


@pytest.mark.slow
def test_what_an_earlier_release_stored_has_phases_too():
    shutil.copy(Path(__file__).parents[2] / "releases/0.2.0/results.sqlite", "dicecup.db")
    dicecup("db", "upgrade")
    judged = [each for each in json_of("tournament", "list") if each["game"] == "backgammon" and each["judge"]]
    assert judged
    for number in (each["tournament"] for each in judged):
        moves = [move for match in dicecup_server.export(number) for move in match["moves"]]
        rows = dicecup_server.errors(tournament=number, by="phase")
        assert {(row["bot"], row["phase"]): (row["decisions"], row["total_loss"]) for row in rows} == losses_by_phase(
            moves
        )
        for kept, found in zip(
            dicecup_server.errors(tournament=number), dicecup_server.errors(tournament=number, top=1000), strict=True
        ):
            assert all(found[key][:10] == kept[key] for key in ("blunders", "cube_blunders"))


@pytest.mark.slow
def test_a_suite_of_ones_own_mistakes_shows_what_was_mended():
    dicecup("play", WEAK, "star2:depth=1", "--rules", "match-3", "--pairs", 3, "--seed", "x")
    dicecup("errors", "--bot", "weak", "--min-loss", 0.05, "--suite", "suite.jsonl")
    lines = [*map(json.loads, Path("suite.jsonl").read_text().splitlines())]
    assert {bool(line["dice"]) for line in lines} == {True, False}
    assert all(
        max(it["equity"].values()) - it["equity"][it["played"]] == pytest.approx(it["loss"], abs=1e-4) for it in lines
    )
    new, old = json_of("sweep", "champion:workers=1", WEAK, "--positions", "suite.jsonl", "--rules", "match-3")
    assert (old["solved"], old["mended"], new["broken"], new["mended"]) == (0, None, 0, new["solved"])
    assert new["solved"] > len(lines) / 2
    assert "give --game backgammon --rules match-3" in mistake_of("sweep", WEAK, "--positions", "suite.jsonl")
    write_files(
        {"bare.txt": "position,dice,equity\n4HPwATDgc/ABMA,31,0.16", "plain.txt": "position,dice\n4HPwATDgc/ABMA,31"}
    )
    assert "`equity` must give each legal play" in mistake_of("sweep", WEAK, "--positions", "bare.txt")
    assert "only costs are measured" in dicecup("sweep", WEAK, "--positions", "plain.txt").stderr
