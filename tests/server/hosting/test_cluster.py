import importlib.util
import json
import os
import platform
import shutil
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from dicecup_bots.backgammon.network.weights import SHIPPED
from dicecup_protocol import DicecupError
from dicecup_server.hosting.cluster import dask_client
from tests.support.bots import write_files
from tests.support.cluster import Cluster
from tests.support.commands import dicecup, free_port, json_of, lines_of, mistake_of, wait_for, without_times

# It says where it is thinking. Once told to, it stays there until its worker is killed.
BOT = """
import pathlib, psutil, time
from neighbour import pick
PLACE = int(pathlib.Path(__file__).with_name("place.txt").read_text())
def choose(turn):
    trap = pathlib.Path({trap!r})
    if trap.exists():
        trap.rename(f"{{trap}}-{{psutil.Process().parent().ppid()}}")
        time.sleep(60)
    return pick(turn.legal, PLACE)
"""


@pytest.mark.slow
def test_a_cluster_plays_the_same_matches_though_a_worker_is_killed(start, tmp_path):
    Path("mine.py").write_text(BOT.format(trap=str(tmp_path / "trap")))
    Path("neighbour.py").write_text("def pick(plays, place): return plays[place]")
    Path("place.txt").write_text("1")
    shutil.copy(SHIPPED, "own.weights")
    bots = "mine.py", "parallel-expectimax:workers=2,weights=own.weights,name=parallel"
    tournament = *bots, "--pairs", 3, "--seed", "x", "--move-time", 3
    with closing(Cluster()) as cluster:
        workers = {worker.pid: worker for worker in (cluster.add_worker("--no-nanny") for _ in range(2))}
        alone = json_of("play", *tournament, "--db", "alone.db")
        cluster.wait_for_workers(2)
        Path("trap").touch()
        playing = start("play", *tournament, "--cluster", cluster.address, "--json", stderr=subprocess.PIPE)
        trapped = wait_for(lambda: next(Path().glob("trap-*"), None), 60)
        for name in "mine.py", "neighbour.py", "place.txt", "own.weights":
            Path(name).unlink()
        workers[int(trapped.name.removeprefix("trap-"))].kill()
        report, log = playing.communicate(timeout=120)
        assert "played again" in log
        assert json.loads(report)["replayed_pairs"] >= 1
        assert json.loads(report)["leaderboard"] == alone["leaderboard"]
        assert without_times(lines_of("export", 1)) == without_times(lines_of("export", 1, "--db", "alone.db"))

        Path("other/dicecup-9.9.dist-info").mkdir(parents=True)
        Path("other/dicecup-9.9.dist-info/METADATA").write_text("Name: dicecup\nVersion: 9.9\n")
        cluster.add_worker("--no-nanny", env=os.environ | {"PYTHONPATH": str(tmp_path / "other")})
        cluster.wait_for_workers(2)
        assert "has Dicecup 9.9" in mistake_of("compare", "random", "mcts", "--cluster", cluster.address)


TELLS_ITS_PROCESS = """
import os, time
from dicecup_protocol import Choice
time.sleep(2.5)
def setup(flag):
    global hung
    hung = flag
def choose(turn):
    if not os.path.exists(hung):
        os.mkdir(hung), time.sleep(60)
    return Choice(turn.legal[int(open("place.txt").read())], nodes=os.getpid())
"""


@pytest.mark.slow
def test_folders_and_programs_are_sent_and_built_and_a_match_keeps_its_process(tmp_path):
    examples = Path(__file__).parents[3] / "examples"
    write_files({"ada/bot.py": TELLS_ITS_PROCESS, "ada/place.txt": "0"})
    shutil.copytree(examples / "c_bot", "built")
    write_files({"built/dicecup.toml": 'build = "cc -o engine bot.c"\ncommand = "./engine"'})
    subprocess.run(["cc", "-o", "engine", "built/bot.c"], check=True)
    bots = f"./ada:flag={tmp_path}/hung", examples / "c_bot", "./built", "program:command=./engine"
    with closing(Cluster()) as cluster:
        cluster.add_worker(), cluster.add_worker()
        cluster.wait_for_workers(2)
        json_of("play", *bots, "--pairs", 1, "--no-luck", "--move-time", 2, "--cluster", cluster.address)
    matches = lines_of("export", 1)
    assert sorted(match["ending"] for match in matches) == ["played"] * 11 + ["timeout"]
    for match in matches:
        assert len({move["nodes"] for move in match["moves"] if move["bot"] == "ada"} - {None}) <= 1


@pytest.mark.slow
def test_a_stop_in_the_middle_of_a_search_blames_no_worker(start, tmp_path):
    Path("mine.py").write_text(f"import time\ndef choose(turn): open('{tmp_path}/asked', 'w').close(); time.sleep(60)")
    with closing(Cluster()) as cluster:
        cluster.add_worker()
        options = "--move-time", 60, "--cluster", cluster.address
        playing = start("play", "mine.py", "random", *options, stderr=subprocess.PIPE)
        wait_for(Path("asked").exists, 60)
        playing.terminate()
        assert playing.communicate(timeout=30)[1].splitlines()[-1].startswith("Stopped; the finished pairs are kept.")


@pytest.mark.slow
def test_a_lost_scheduler_stops_the_run_and_its_workers(start, tmp_path):
    Path("mine.py").write_text(f"def choose(turn): open('{tmp_path}/asked', 'w').close(); return turn.legal[0]")
    with closing(Cluster()) as cluster:
        worker, options = cluster.add_worker(), ("--db", "my db", "--cluster", cluster.address)
        playing = start("play", "mine.py", "random", "--pairs", 9999, *options, stderr=subprocess.PIPE)
        wait_for(Path("asked").exists, 60)
        cluster.scheduler.kill()
        log = playing.communicate(timeout=90)[1]
        assert f"dicecup play --resume 1 --db 'my db' --cluster {cluster.address}" in log
        assert worker.wait(60) is not None


async def test_another_python_is_refused_before_any_code_is_sent_to_it():
    async def run(function):
        assert function is platform.python_version_tuple
        return "3", "9", "1"

    with pytest.raises(DicecupError, match=r"The worker w has Python 3\.9, but this is 3\.1"):
        await dask_client._check_versions("The worker w", run)


@pytest.mark.slow
async def test_no_scheduler_and_no_dask(monkeypatch):
    monkeypatch.setattr(dask_client, "CONNECT_SECONDS", 0.2)
    for cause in "No Dask scheduler answers", r"dicecup\[dask\]":
        with pytest.raises(DicecupError, match=cause):
            async with dask_client.open_dask(f"127.0.0.1:{free_port()}", {}, None):
                pass
        monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)


REMEMBERS_AND_DIES = """
import os, pathlib
def choose(turn):
    print("a word from the bot")
    if not (seen := pathlib.Path({folder!r}, turn.match)).exists():
        seen.touch(), {death}
    return turn.legal[0]
"""


@pytest.mark.slow
def test_a_bot_cannot_buy_a_replay_and_what_it_prints_is_shown(tmp_path):
    deaths = {"exits": "os._exit(1)", "kills": "os.kill(os.getppid(), 9)"}
    write_files({f"{name}.py": REMEMBERS_AND_DIES.format(folder=str(tmp_path), death=deaths[name]) for name in deaths})
    with closing(Cluster()) as cluster:
        cluster.add_worker()
        options = "random", "--pairs", 3, "--cluster", cluster.address
        done = dicecup("play", "exits.py", *options, "--json")
        assert "the process that refereed kills and random was killed" in mistake_of("play", "kills.py", *options)
        last_pair = "kills.py", "random", "--pairs", 1, "--cluster", "local"
        assert "the process that refereed kills and random was killed" in mistake_of("play", *last_pair)
    assert [match["ending"] for match in lines_of("export", 1)] == ["resigned"] * 6
    assert (json.loads(done.stdout)["replayed_pairs"], lines_of("export", 2)) == (0, [])
    assert ": a word from the bot" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["money", "cube"])
def test_a_comparison_is_the_same_on_all_local_cores_down_to_its_luck(rules):
    bots = "expectimax:depth=1,name=a", "expectimax:depth=1,eval=linear,name=b", "--rules", rules, "--h1", 0.3
    here, there = (
        json_of("compare", *bots, "--seed", "x", *where) for where in (["--db", "here"], ["--cluster", "local"])
    )
    for key in "leaderboard", "test":
        assert there[key] == here[key]
    matches = lines_of("export", 1)
    assert without_times(matches) == without_times(lines_of("export", 1, "--db", "here"))
    assert [(each["machine"], each["matches"]) for each in there["machines"]] == [(socket.gethostname(), len(matches))]
    assert json_of("verify", 1)["luck_checked"]


@pytest.mark.slow
def test_a_bot_that_cannot_be_loaded_there_is_refused_with_the_cause():
    write_files({"mine.py": "import a_library_of_mine"})
    assert "mine cannot play. mine.py could not be loaded" in mistake_of(
        "play", "mine.py", "random", "--cluster", "local"
    )
