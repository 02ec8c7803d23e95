"""Our rollouts beside GNU Backgammon's, on one core: their values, and the time that each takes to reach ± 0.005.

Both play by their networks alone, take luck out at every roll, and play each game to its end. The time is worked out
from each one's seconds and variance a trial.
"""

import argparse
import re
import shutil
import statistics
import subprocess
import tempfile
import time

import psutil
from common import BACKGAMMON, contact_positions

from dicecup_bots.judges import load_judge
from dicecup_bots.search.rollout import by_the_judge
from dicecup_protocol import Turn

GOAL = 0.005
SET_UP = """set threads 1
set player 0 human
set player 1 human
set cube use off
set jacoby off
set rollout trials {trials}
set rollout seed 1
set rollout cubeful off
set rollout varredn on
set rollout quasirandom off
set rollout truncation enable off
set rollout later enable off
set rollout chequerplay plies 0
set rollout chequerplay cubeful off
set rollout cubedecision plies 0
set output digits 4
new game
set turn 1
set board {position}
"""


def theirs(position, trials):
    """Of the play that led to the position: the value, its standard error, and the seconds."""
    gnubg = shutil.which("gnubg") or "/usr/games/gnubg"
    seconds, script = [], SET_UP.format(trials=trials, position=position)
    for last in "", "rollout\n":  # the first times its start
        with tempfile.NamedTemporaryFile("w") as file:
            print(script + last, file=file, flush=True)
            command = [
                "script",
                "-qc",
                f"{gnubg} -t -q -r -c {file.name}",
                "/dev/null",
            ]  # it reports only to a terminal
            start = time.perf_counter()
            printed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
            seconds.append(time.perf_counter() - start)
    value, error = re.findall(r"CL +([+-]?[\d.]+)", printed)[-2:]
    return -float(value), float(error), seconds[1] - seconds[0]


def ours(situation, move, trials):
    start = time.perf_counter()
    values = [by_the_judge(JUDGE, situation, [move], str(number)) for number in range(trials)]
    return statistics.fmean(values), statistics.stdev(values) / trials**0.5, time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=216, help="of each position, on each side")
    trials, JUDGE = parser.parse_args().trials, load_judge("backgammon", "money")
    psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[-1:])
    needed, overlapping, gaps = [], 0, []
    for position, dice in contact_positions(20):
        turn = Turn.of(BACKGAMMON, position, dice)
        _, play = max(zip(JUDGE.values(turn.situation), turn.legal, strict=True), key=lambda each: each[0])
        both = ours(turn.situation, play.move, trials), theirs(play.position, trials)
        needed.append([seconds * (1.96 * error / GOAL) ** 2 for _, error, seconds in both])
        gaps.append(both[0][0] - both[1][0])
        overlapping += abs(gaps[-1]) <= 1.96 * (both[0][1] + both[1][1])
        print(
            position,
            *(f"{value:+.3f} ± {1.96 * error:.3f} in {seconds:.1f} s" for value, error, seconds in both),
            flush=True,
        )
    our_seconds, their_seconds = map(statistics.fmean, zip(*needed, strict=True))
    print(f"{overlapping} of 20 intervals overlap; the mean gap is {statistics.fmean(gaps):+.4f}")
    print(
        f"to ± {GOAL}: ours {our_seconds:.1f} s, theirs {their_seconds:.1f} s; "
        f"{our_seconds / their_seconds:.2f} of the time"
    )
