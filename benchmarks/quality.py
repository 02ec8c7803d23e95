"""Millipoints lost a decision on a file of scored positions, such as scripts/score_positions.py makes."""

import argparse
import re
import shutil
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import BACKGAMMON, median_rates
from duel import Ours, Theirs

from dicecup_bots.backgammon.filtered import lookahead
from dicecup_bots.backgammon.training.quality import read_decisions
from dicecup_bots.builtin.gnubg import SEARCH_PATH
from dicecup_protocol import Turn


def mean_with_error(losses):
    return f"{statistics.mean(losses):.2f} ± {statistics.pstdev(losses) / len(losses) ** 0.5:.2f}"


def their_evaluations_a_second():
    """By its own `calibrate` command."""
    command = [shutil.which("gnubg", path=SEARCH_PATH), "--tty", "--quiet", "--no-rc"]
    said = subprocess.run(command, input="set threads 1\ncalibrate 100\n", capture_output=True, text=True).stdout
    return float(re.findall(r"([0-9.]+) static evaluations/second", said)[-1])


def with_empty_cache(work, *arguments):
    """Each thread has an evaluator of its own. One that had seen these positions would remember their values."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work, *arguments).result()


def static_values(turns):
    net = lookahead("money", None)
    return [net.static_values(turn.position, BACKGAMMON.outcome(turn.dice)) for turn in turns]


def beside(ply, decisions, turns):
    rival = Theirs(ply)
    players = {f"GNU Backgammon {ply}-ply": rival, "champion in that time": Ours(rival)}
    losses = {name: [] for name in players}
    for decision, turn in zip(decisions, turns, strict=True):
        for name, player in players.items():
            losses[name].append(decision.loss(turn.read_move(player.play(turn)).position))
    for name, player in players.items():
        print(f"{name}: {mean_with_error(losses[name])} at {player.mean_ms:.2f} ms")


def main(decisions):
    turns = [Turn.of(BACKGAMMON, decision.position, decision.dice) for decision in decisions]
    losses = [
        decision.loss(turn.legal[values.index(max(values))].position)
        for decision, turn, values in zip(decisions, turns, static_values(turns), strict=True)
    ]
    print(f"{len(decisions):,} decisions; losses with their standard errors\nnetwork alone: {mean_with_error(losses)}")
    ours = median_rates({"ours": lambda: sum(map(len, with_empty_cache(static_values, turns)))})["ours"]
    theirs = statistics.median(their_evaluations_a_second() for _ in range(3))
    print(f"evaluations a second, of a turn's plays: {ours:,.0f} against {theirs:,.0f}; {ours / theirs:.1f} times")
    for ply in 0, 1:
        with_empty_cache(beside, ply, decisions, turns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path)
    main(read_decisions(parser.parse_args().positions))
