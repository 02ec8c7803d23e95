"""Moves a second on a Dask cluster of one worker and of two, all on this machine; and what a task costs."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from datetime import datetime

import psutil
from distributed import Client
from load import DICECUP

SEARCH_MS = 50
LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def play(bot, pairs, *more):
    """The moves searched, the seconds that they took, their mean time, and the CPU seconds of `play` itself."""
    with tempfile.TemporaryDirectory() as folder:
        options = "--game", "nim", "--pairs", str(pairs), "--seed", "the cluster's benchmark", "--db", f"{folder}/db"
        command = [*DICECUP, "play", bot, bot, *options, "--json", *more]
        with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as playing:
            report = json.loads(playing.stdout.readline())
            cpu_seconds = sum(playing.cpu_times()[:2])
    seconds = (
        datetime.fromisoformat(report["ended_at"]) - datetime.fromisoformat(report["created_at"])
    ).total_seconds()
    return sum(row["moves"] for row in report["timing"]), seconds, report["timing"][0]["mean_ms"], cpu_seconds


def dask(*arguments):
    return psutil.Popen([sys.executable, "-m", "dask", *arguments, *LOCAL], stderr=subprocess.DEVNULL)


with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
address, processes, rates = f"tcp://127.0.0.1:{port}", [dask("scheduler", "--port", str(port))], []
try:
    # A fixed amount of work: a search with a `time` would hide a shortage of CPU.
    simulations = round(100_000 * SEARCH_MS / play("mcts:simulations=100000", 1, "--concurrency", "1")[2])
    for workers in 1, 2:
        processes.append(dask("worker", address, "--nthreads", "1", "--no-nanny"))
        with Client(address) as client:
            client.wait_for_workers(workers)
        moves, seconds, mean_ms, _ = play(f"mcts:simulations={simulations}", 10, "--cluster", address)
        rates.append(moves / seconds)
        print(
            f"{workers} workers: {rates[-1]:.1f} moves a second, {rates[-1] / rates[0]:.2f} x; {mean_ms:.1f} ms a move"
        )
        if workers == 1:
            costs = []
            for pairs in 5, 45:  # the difference leaves out starting
                before = [sum(process.cpu_times()[:2]) for process in processes]
                moves, _, mean_ms, own_cpu = play("random", pairs, "--cluster", address)
                used = [sum(process.cpu_times()[:2]) - old for process, old in zip(processes, before, strict=True)]
                costs.append([moves, own_cpu, *used])
            moves, *cpu = (late - early for early, late in zip(*costs, strict=True))
            shares = ", ".join(
                f"{who} {1000 * seconds / moves:.2f}"
                for who, seconds in zip(("play", "scheduler", "worker"), cpu, strict=True)
            )
            print(f"an empty task: {mean_ms:.1f} ms ({play('random', 20)[2]:.1f} without Dask); CPU ms: {shares}")
finally:
    for process in reversed(processes):
        process.terminate()
        time.sleep(0.5)
