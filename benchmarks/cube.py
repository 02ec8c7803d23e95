"""The cube, against outside references: scored cube decisions, real matches, and a published match equity table."""

import argparse
import json
import math
import time
from collections import defaultdict
from pathlib import Path

from common import START
from scipy.stats import sem

from dicecup_bots.backgammon.cube.match_equity import winning_chance
from dicecup_bots.builtin.gnubg import Gnubg, board_line
from dicecup_bots.catalog import parse_bot
from dicecup_protocol import Turn, load_game
from dicecup_protocol.games.decisions import other_side
from dicecup_protocol.games.match import Match, Phase, Result
from dicecup_server.files.positions import read_situation

# From Neil Kazaross's XG2 table (2011), in percent: (away, their away, after the Crawford game).
KAZAROSS = {
    (1, 2, False): 67.7, (1, 3, False): 75.1, (1, 4, False): 81.4, (2, 3, False): 59.9, (2, 4, False): 66.9,
    (3, 5, False): 64.8, (4, 7, False): 69.9, (6, 7, False): 56.3, (2, 1, True): 48.8, (3, 1, True): 32.3,
}  # fmt: skip


def table():
    for score, published in KAZAROSS.items():
        print(f"{score}: ours {100 * winning_chance(*score):.1f}, published {published}")
    print(f"at most {max(abs(100 * winning_chance(*score) - each) for score, each in KAZAROSS.items()):.2f} apart")


def loss_of(line, doubles, takes):
    """The doubler's and the taker's, whether or not the double is right."""
    doubled = min(line["double_take"], line["double_pass"])
    answered = line["double_take"] if takes else line["double_pass"]
    return max(line["no_double"], doubled) - (doubled if doubles else line["no_double"]) + answered - doubled


def decisions(path, descriptions):
    """Each line has `position`, `match_id`, `length`, `jacoby` and the three normalised equities."""
    lines, engine = [json.loads(line) for line in path.read_text().splitlines()], Gnubg(1)
    players = {"GNU Backgammon, 1-ply": lambda game, asked: engine.ask(board_line(game, asked))}
    for bot in map(parse_bot, descriptions):
        bot.warm_up()
        players[bot.name] = lambda game, asked, bot=bot: bot.decide_cube(Turn.asking(game, asked), math.inf).move
    for name, player in players.items():
        losses, start = defaultdict(list), time.perf_counter()
        for line in lines:
            rules = f"match-{line['length']}" if line["length"] else "cube-jacoby" if line["jacoby"] else "cube"
            game = load_game("backgammon", rules)
            offer = read_situation(game, f"{line['position']}:{line['match_id']}")
            loss = loss_of(line, player(game, offer) == "double", player(game, other_side(game, offer)) == "take")
            losses["match" if line["length"] else "money"].append(1000 * loss)
        figures = ", ".join(f"{kind} {sum(each) / len(each):.2f} ± {sem(each):.2f}" for kind, each in losses.items())
        print(f"{name}: millipoints lost a line: {figures}; {500 * (time.perf_counter() - start) / len(lines):.1f} ms")
    engine.close()


def follow_game(match, recorded):
    """Raises at any action that the rules do not allow. A record leaves out the decisions not to double."""
    for seat, action, *move in recorded["actions"]:
        if match.phase is Phase.OPEN or match.step == (0, 0, Phase.ROLL):
            match.open(seat)
        if move and match.phase is Phase.DOUBLE:
            match.decide(match.read("roll"))
        assert (match.seat, match.phase is Phase.ROLL) == (seat, bool(move)), "out of turn"
        if move:
            match.roll(match.game.checked_dice([*map(int, action)]))
        match.decide(match.read(move[0] or "pass" if move else action))


def matches(path):
    """Each line has a `length` and `games`. A game has its `score`, `actions`, `ending`, `winner` and `points`."""
    games = actions = 0
    for line in map(json.loads, path.read_text().splitlines()):
        match = Match(load_game("backgammon", f"match-{line['length']}"), START)
        for number, recorded in enumerate(line["games"]):
            score = [sum(game.points for game in match.games if game.winner == seat) for seat in (0, 1)]
            assert score == recorded["score"], (score, recorded["score"])
            follow_game(match, recorded)
            winner, points = recorded["winner"], recorded["points"]
            if len(match.games) == number:  # people resign, which bots cannot
                needed = line["length"] - score[winner]
                assert recorded["ending"] == "resigned"
                assert points == needed or points / match.cube.value in (1, 2, 3)
                match.end_game(Result(winner, points))
            assert match.games[number].winner == winner
            assert points in (
                match.games[number].points,
                min(match.games[number].points, line["length"] - score[winner]),
            )
            games, actions = games + 1, actions + len(recorded["actions"])
        print(
            f"a match to {line['length']}: {match.score.mine}-{match.score.theirs}",
            "" if match.result else "unfinished",
        )
    print(f"all {actions:,} actions of {games} games are legal, and every score comes out")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=Path, metavar="FILE")
    parser.add_argument("--bot", action="append", help="by default, champion")
    parser.add_argument("--matches", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    table()
    if arguments.matches:
        matches(arguments.matches)
    if arguments.decisions:
        decisions(arguments.decisions, arguments.bot or ["champion"])
