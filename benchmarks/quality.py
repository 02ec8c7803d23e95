"""Millipoints lost a decision on a file of scored positions, such as scripts/score_positions.py makes."""

import argparse
import re
import shutil
import statistics
import subprocess
from pathlib import Path

from common import BACKGAMMON, median_rates
from duel import Ours, Theirs

from dicecup_bots.backgammon.evaluators import net_evaluator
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


def main(decisions):
    rivals = [Theirs(ply) for ply in (0, 1)]
    turns, net = (
        [Turn.of(BACKGAMMON, decision.position, decision.dice) for decision in decisions],
        lookahead("money", None),
    )

    def static_values(turn):
        return net.static_values(turn.position, BACKGAMMON.outcome(turn.dice))

    def static_choice(turn):
        values = static_values(turn)
        return turn.legal[values.index(max(values))].position

    losses = [decision.loss(static_choice(turn)) for decision, turn in zip(decisions, turns, strict=True)]
    print(f"{len(decisions):,} decisions; losses with their standard errors\nnetwork alone: {mean_with_error(losses)}")
    judge = net_evaluator(BACKGAMMON.new_kernel()).evaluate
    rate = median_rates(
        {
            "a turn's plays, as in a search": lambda: sum(len(static_values(turn)) for turn in turns * 5),
            "unrelated positions, each read from its ID": lambda: len([judge(turn.position) for turn in turns * 50]),
        }
    ) | {"theirs": statistics.median(their_evaluations_a_second() for _ in range(3))}
    print(f"evaluations a second: GNU Backgammon {rate['theirs']:,.0f}")
    for way in "a turn's plays, as in a search", "unrelated positions, each read from its ID":
        print(f"  ours on {way}: {rate[way]:,.0f}, {rate[way] / rate['theirs']:.1f} times")
    for ply, rival in enumerate(rivals):
        players = {f"GNU Backgammon {ply}-ply": rival, "champion in that time": Ours(rival)}
        losses = {name: [] for name in players}
        for decision, turn in zip(decisions, turns, strict=True):
            for name, player in players.items():
                losses[name].append(decision.loss(turn.read_move(player.play(turn)).position))
        for name, player in players.items():
            print(f"{name}: {mean_with_error(losses[name])} at {player.mean_ms:.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path)
    main(read_decisions(parser.parse_args().positions))
