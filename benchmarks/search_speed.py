"""Expectimax at depth 2, and the judge, beside another installation's. Both must give the same values."""

import argparse
import hashlib
import json
import math
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path


def expectimax():
    from dicecup_bots.backgammon.evaluators import net_evaluator
    from dicecup_bots.search.expectimax import Expectimax
    from dicecup_bots.search.options import Options
    from dicecup_protocol import load_game
    from dicecup_protocol.games.kernel.adapter import new_kernel, outcome_of

    game, lines = load_game("backgammon"), Path(__file__).with_name("positions").joinpath("contact.jsonl").read_text()
    search = Expectimax(net_evaluator(new_kernel(game), None), Options())
    turns = [(each["position"], outcome_of(game, tuple(each["dice"]))) for each in map(json.loads, lines.splitlines())]
    return lambda: [search.best_play(*turn, 2, math.inf) for turn in turns]


def analysis(depth, pairs):
    from matches import play_pair

    from dicecup_bots.backgammon.evaluators import NamedEvaluator
    from dicecup_protocol import load_game
    from dicecup_server.analysis.judging import analyse_matches

    game = load_game("backgammon")
    evaluate = NamedEvaluator("linear")(game.new_kernel()).evaluate
    players = [lambda turn: max(turn.legal, key=lambda play: evaluate(play.position)).move] * 2
    # One match of each pair, since the other would repeat its positions.
    first, *matches = (play_pair(game, "speed", pair, players)[1][0] for pair in range(pairs + 1))
    analyse_matches(game.name, game.rules, [first], depth)
    return lambda: analyse_matches(game.name, game.rules, matches, depth).matches


WORK = {
    "expectimax at depth 2": expectimax,
    "the analysis at depth 1": lambda: analysis(1, 60),
    "the analysis at depth 2": lambda: analysis(2, 5),
}


def measure(python, name):
    """In a new process, so that nothing is remembered."""
    command, environment = [python, __file__, "--one", name], os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return json.loads(subprocess.run(command, capture_output=True, check=True, env=environment).stdout)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default=sys.executable, help="the Python of the other installation")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--one", choices=WORK, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.one:
        work, start = WORK[given.one](), time.process_time()
        found = work()
        print(json.dumps([time.process_time() - start, hashlib.sha256(repr(found).encode()).hexdigest()]))
    for name in () if given.one else WORK:
        runs = [measure(python, name) for _ in range(given.rounds) for python in (sys.executable, given.against)]
        ours, theirs = (statistics.median(seconds for seconds, _ in runs[side::2]) for side in (0, 1))
        same = "the same values" if len({digest for _, digest in runs}) == 1 else "OTHER VALUES"
        print(f"{name}: {ours:.3f} s against {theirs:.3f}; {theirs / ours:.2f} times as fast, with {same}", flush=True)
