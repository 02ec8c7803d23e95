"""Everything in examples/, run as its first lines say."""

import asyncio
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dicecup_server
from dicecup_protocol import DicecupError
from tests.support.arena import endings
from tests.support.commands import dicecup, free_port, json_of, mistake_of
from tests.support.outside import missing
from tests.support.simulation import chance_of

EXAMPLES = Path(__file__).parents[1] / "examples"


def command_of(example):
    if example.endswith(".py"):
        return [sys.executable, EXAMPLES / example]
    if not shutil.which("node"):
        missing("Node.js")
    is_old = subprocess.check_output(["node", "--print", "typeof WebSocket"], text=True).strip() == "undefined"
    return ["node", *["--experimental-websocket"] * is_old, EXAMPLES / example]


async def test_the_bots_in_two_languages_play_each_other(arena):
    examples, processes = ["websocket_bot.py", "bot.mjs"], []
    try:
        for example in examples:
            secrets = {"DICECUP_URL": arena.url, "DICECUP_TOKEN": await arena.token(example)}
            processes.append(await asyncio.create_subprocess_exec(*command_of(example), env=os.environ | secrets))
        matches = await arena.finish(await arena.create(*examples, game="backgammon", luck=False))
        assert endings(matches) == ["played"] * 2
    finally:
        for process in processes:
            process.kill()
            await process.wait()


@pytest.mark.parametrize("example", ["websocket_bot.py", "bot.mjs"])
@pytest.mark.slow
def test_they_pass_the_check_from_outside(start, example):
    port, command = free_port(), command_of(example)
    checking = start("bot", "check", "--port", port, "--json", stderr=subprocess.PIPE)
    assert "Waiting" in checking.stderr.readline()
    with subprocess.Popen(
        command, env=os.environ | {"DICECUP_URL": f"http://127.0.0.1:{port}", "DICECUP_TOKEN": "x"}
    ) as bot:
        try:
            found = json.loads(checking.communicate(timeout=60)[0])
        finally:
            bot.kill()
    assert (found["ok"], found["cases"][-1]["case"]) == (True, "Reconnecting")


@pytest.mark.slow
def test_the_programs_play_and_those_in_c_and_java_choose_as_the_python_file_does():
    if not shutil.which("javac") or not shutil.which("node"):
        missing("Java or Node.js")
    bots = [EXAMPLES / name for name in ("greedy.py", "c_bot", "java_bot", "js_bot")]
    report = json_of("play", *bots, "--pairs", 2, "--no-luck")
    assert [(row["matches"], row["forfeits"]) for row in report["leaderboard"]] == [(12, 0)] * 4
    alike = [pairing for pairing in report["cross_table"] if "js_bot" not in pairing["bots"]]
    assert [(pairing["wins"], pairing["points"]) for pairing in alike] == [(2, 0)] * 3  # each pair is a mirror image
    for bot in bots[1:]:
        assert json_of("bot", "check", bot)["ok"]


@pytest.mark.slow
def test_boxes_has_draws_and_extra_turns_in_its_matches_its_ratings_and_its_test(plug_in):
    plug_in("boxes")
    assert json_of("game", "check", "boxes")["ok"]
    assert dicecup_server.speedup(["star2:depth=3", "star2:depth=3"], game="boxes", games=9, moves=99)["agreed"]
    options = {"game": "boxes", "rules": "coin", "seed": "x"}
    report = dicecup_server.play(["star2:depth=3", "star2:depth=1"], pairs=30, **options)
    matches, (first, second) = dicecup_server.export(1), report["leaderboard"]
    draws = [match for match in matches if match["winner"] is None]
    assert {(match["ending"], match["points"]) for match in draws} == {("played", 0)}
    assert any(one["bot"] == other["bot"] for one, other in itertools.pairwise(matches[0]["moves"]))
    assert (first["bot"], first["wins"] + first["losses"] + len(draws)) == ("star2:depth=3", 60)
    assert chance_of(first["elo"] - second["elo"]) == pytest.approx((first["wins"] + len(draws) / 2) / 60, abs=0.005)
    assert json_of("verify", 1)["ok"]
    tested = dicecup_server.compare("star2:depth=3", "star2:depth=1", h1=0.2, **options)
    assert tested["verdict"] == "better"
    assert tested["pairs_by_wins"][3] > 0  # a win and a draw


@pytest.mark.slow
def test_the_coin_race_plugs_in_conforms_and_is_played_from_a_script(plug_in):
    plug_in("coin_race")
    assert json_of("game", "check", "coin-race")["ok"]
    report = dicecup_server.play(
        ["random", "star2:depth=4,eval=linear"], game="coin-race", pairs=10, seed="x", luck=False
    )
    assert [(row["bot"][:5], row["forfeits"]) for row in report["leaderboard"]] == [("star2", 0), ("rando", 0)]
    assert len(dicecup_server.export(report["tournament"])) == 20
    assert json_of("verify", 1)["ok"]
    with pytest.raises(DicecupError, match="from 2 to"):
        dicecup_server.play(["random"])


@pytest.mark.slow
def test_a_tournament_is_resumed_after_an_edit_to_its_game_unless_the_rules_have_changed(plug_in):
    plug_in("pig")
    fresh, source = {"timeout": 120}, Path("site/pig.py")  # each command must import the game anew
    dicecup("play", "random", "random", "--game", "pig", "--pairs", 1, "--no-luck", **fresh)
    dicecup("tournament", "extend", 1, "--pairs", 1, **fresh)
    original = source.read_text()
    source.write_text(original + "GOALS['to-100'] = 50\n")
    assert "The rules of pig have changed" in mistake_of("play", "--resume", 1, **fresh)
    source.write_text(original + "GAIN_A_TURN = 8\n")
    assert json_of("play", "--resume", 1, **fresh)["finished_pairs"] == 2


@pytest.mark.slow
def test_the_td_player_learns_to_beat_random_play():
    folder = shutil.copytree(EXAMPLES / "td_player", "td", ignore=shutil.ignore_patterns("ckpt"))
    subprocess.run([sys.executable, f"{folder}/train.py", "1200"], check=True)
    first, _ = dicecup_server.play(["td", "random"], pairs=15, seed="x", luck=False)["leaderboard"]
    assert (first["bot"], first["wins"] > 24) == ("td", True)
