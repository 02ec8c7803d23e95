"""Whole pairs on Dask workers: their speed, how many cores one arena can feed, and what killing workers costs."""

import argparse
import contextlib
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import psutil
from distributed import Client
from load import DICECUP

SEARCH_MS, KILLS, STAND_IN_SLOTS = 50, 30, 1000
QUICK = "expectimax:depth=1,name=a", "expectimax:depth=1,name=b"
NO_DASHBOARD = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
SEED = "--seed", "the benchmark of the cluster"


class Dask:
    """A scheduler and its workers, which end with the block."""

    def __init__(self, host="127.0.0.1"):
        with socket.create_server((host, 0)) as probe:
            port = probe.getsockname()[1]
        self.address, self.workers = f"tcp://{host}:{port}", []
        self.scheduler = self.start("scheduler", "--host", host, "--port", str(port))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in *self.workers, self.scheduler:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()
            process.wait()

    def start(self, *arguments, before=()):
        command = [*before, sys.executable, "-m", "dask", *arguments, *NO_DASHBOARD]
        return psutil.Popen(command, stderr=subprocess.DEVNULL)

    def add_worker(self, *options, threads=1, host="127.0.0.1", before=()):
        options = "--host", host, "--nthreads", str(threads), "--no-nanny", *options
        self.workers.append(self.start("worker", self.address, *options, before=before))

    def wait_for_workers(self):
        with Client(self.address, timeout=60) as client:
            client.wait_for_workers(len(self.workers))


def start_play(db, bots, pairs, *more):
    command = [*DICECUP, "play", *bots, "--pairs", str(pairs), *SEED, "--db", db, "--json", *more]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def play(bots, pairs, *more, db=None):
    """Its report, with the searched moves a second and the CPU seconds of `play` itself."""
    with tempfile.TemporaryDirectory() as folder, start_play(db or f"{folder}/db", bots, pairs, *more) as playing:
        report = json.loads(playing.stdout.readline())
        report["cpu_seconds"], now = sum(playing.cpu_times()[:2]), time.time()
    report["moves"] = sum(row["moves"] for row in report["timing"])
    return report | {"rate": report["moves"] / (now - datetime.fromisoformat(report["created_at"]).timestamp())}


def exported(db):
    lines = subprocess.check_output([*DICECUP, "export", "1", "--db", db]).splitlines()
    return [
        (each["match"], each["adjusted_points"], [move["move"] for move in each["moves"]])
        for each in map(json.loads, lines)
    ]


def quick_bots(_):
    with Dask() as dask:
        dask.add_worker(), dask.add_worker(), dask.wait_for_workers()
        places = {"plain play": (), "two Dask workers": ("--cluster", dask.address), "local": ("--cluster", "local")}
        rounds = [{name: play(QUICK, 250, *more) for name, more in places.items()} for _ in range(3)]
    for name in places:
        rate, think_ms = sorted((each[name]["rate"], each[name]["timing"][0]["mean_think_ms"]) for each in rounds)[1]
        ratio = sorted(each[name]["rate"] / each["plain play"]["rate"] for each in rounds)[1]
        print(f"depth-1 bots, {name}: {rate:,.0f} moves a second, {ratio:.2f} times; {think_ms:.2f} ms of thinking")


def slow_bots(_):
    """A fixed amount of work: a search with a `time` would hide a shortage of CPU."""
    nim, rates = ("--game", "nim"), []
    mean_ms = play(["mcts:simulations=100000"] * 2, 1, *nim, "--concurrency", "1")["timing"][0]["mean_ms"]
    with Dask() as dask:
        for workers in 1, 2:
            dask.add_worker(), dask.wait_for_workers()
            bots = [f"mcts:simulations={round(100_000 * SEARCH_MS / mean_ms)}"] * 2
            rates.append((report := play(bots, 40, *nim, "--cluster", dask.address))["rate"])
            times = f"{rates[-1] / rates[0]:.2f} times; {report['timing'][0]['mean_ms']:.1f} ms a move"
            print(f"{workers} workers: {rates[-1]:.1f} moves a second, {times}")


def feeding(given):
    """The stand-ins answer at once, with a recorded pair that they say took 50 ms a move."""
    with Dask() as dask:
        dask.add_worker("--preload", str(Path(__file__).with_name("stand_in_worker.py")), threads=STAND_IN_SLOTS)
        dask.wait_for_workers()
        for name, db in {"SQLite": None, **({"PostgreSQL": given.db} if given.db else {})}.items():
            costs = []
            for pairs in 4000, 16_000:  # the difference leaves out starting
                before = sum(dask.scheduler.cpu_times()[:2]), postgres_seconds()
                report = play(QUICK, pairs, "--cluster", dask.address, db=db)
                after = sum(dask.scheduler.cpu_times()[:2]), postgres_seconds()
                costs.append([report["moves"], report["cpu_seconds"], after[0] - before[0], after[1] - before[1]])
            moves, *seconds = (late - early for early, late in zip(*costs, strict=True))
            parts = zip(("play", "the scheduler", "PostgreSQL"), seconds[: 3 if db else 2], strict=False)
            each = ", ".join(f"{part} {1e6 * used / moves:.1f}" for part, used in parts)
            cores = moves * SEARCH_MS / 1000 / max(seconds)
            print(f"{name}: µs of CPU a searched move: {each}; calculated: {cores:,.0f} cores")


def postgres_seconds():
    found = psutil.process_iter(["name", "cpu_times"])
    return sum(sum(each.info["cpu_times"][:4]) for each in found if each.info["name"] == "postgres")


def killing(_):
    rng, kills, pairs = random.Random(1), 0, 1500
    with tempfile.TemporaryDirectory() as folder, Dask() as dask:
        play(QUICK, pairs, "--cluster", "local", db=f"{folder}/calm")
        dask.add_worker(), dask.add_worker(), dask.wait_for_workers()
        with start_play(f"{folder}/db", QUICK, pairs, "--cluster", dask.address) as playing:
            while kills < KILLS and playing.poll() is None:
                victim = rng.choice(dask.workers)
                while len(victim.children(recursive=True)) < 6 and playing.poll() is None:  # until it has both bots
                    time.sleep(0.05)
                time.sleep(rng.uniform(0.2, 1))
                victim.kill(), victim.wait(), dask.workers.remove(victim), dask.add_worker()
                kills += 1
            report = json.loads(playing.stdout.readline())
        assert exported(f"{folder}/db") == exported(f"{folder}/calm")
    print(f"{kills} workers killed, {report['replayed_pairs']} of {pairs} pairs played again; all results the same")


def namespaces(_):
    """As root. Each worker has a network, a host name, a /tmp and a cache of its own, so none sees the bots' files."""
    examples, network = Path(__file__).parents[1] / "examples", "10.213.7"
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))

        def ip(words, undo=None):
            subprocess.run(["ip", *words.split()], check=True)
            if undo:
                stack.callback(subprocess.run, ["ip", *undo.split()])

        subprocess.run(["cp", "-r", examples / "c_bot", examples / "greedy.py", folder], check=True)
        ip("link add dicecup0 type bridge", "link del dicecup0")
        ip(f"addr add {network}.1/24 dev dicecup0"), ip("link set dicecup0 up")
        dask = stack.enter_context(Dask(f"{network}.1"))
        for number in 2, 3:
            name = f"dicecup{number}"
            ip(f"netns add {name}", f"netns del {name}")
            ip(f"link add {name} type veth peer name eth0 netns {name}"), ip(f"link set {name} master dicecup0 up")
            ip(f"-n {name} addr add {network}.{number}/24 dev eth0"), ip(f"-n {name} link set eth0 up")
            ip(f"-n {name} link set lo up")
            alone = f'mount -t tmpfs none /tmp && hostname {name} && XDG_CACHE_HOME=/tmp/cache exec "$@"'
            before = "ip", "netns", "exec", name, "unshare", "--mount", "--uts", "sh", "-c", alone, "sh"
            dask.add_worker(host=f"{network}.{number}", before=before)
        dask.wait_for_workers()
        bots = f"{folder}/c_bot", f"{folder}/greedy.py", "star2:depth=1"
        play(bots, 40, db=f"{folder}/calm")
        report = play(bots, 40, "--cluster", dask.address, db=f"{folder}/db")
        assert exported(f"{folder}/db") == exported(f"{folder}/calm")
    print(
        "all matches and luck the same, on", *(f"{each['machine']}: {each['matches']};" for each in report["machines"])
    )


if __name__ == "__main__":
    os.environ["PYTHONDONTWRITEBYTECODE"] = ""  # as it is for a user
    parts = {part.__name__: part for part in (quick_bots, slow_bots, feeding, killing, namespaces)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[*parts][:-1], help=", ".join(parts))
    parser.add_argument("--db", help="a PostgreSQL URL on this machine, for `feeding`")
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments)
