"""Fits the cube's efficiency to the network, and prints the table for backgammon/cube/efficiency.py.

The positions are close cube decisions from the network's own games. What decides a double is the gap between rolling
and having the double taken. The model's gap should be the one that a search finds, with that same model at its leaves.
So each efficiency is set where the two agree on average. No other engine has a say.
"""

import math
import random
from collections import defaultdict

from dicecup_bots.backgammon.cube.efficiency import EFFICIENCIES
from dicecup_bots.backgammon.cube.lookahead import CubefulLookahead
from dicecup_bots.backgammon.cube.match_equity import stakes_in
from dicecup_bots.backgammon.cube.search import equities_at
from dicecup_bots.backgammon.evaluators import net_evaluator
from dicecup_bots.builtin.champion import ChampionBot
from dicecup_protocol import Turn, load_game
from dicecup_protocol.dice import DiceMode, PairDice
from dicecup_protocol.games.backgammon.game import START
from dicecup_protocol.games.match import Match

MATCHES, POSITIONS_A_CLASS = 500, 1500
CLOSE = 0.25
DEPTH = 3  # odd, so that the leaves have the same side on roll
TRIED = 0.5, 0.8  # the misfit is all but linear in the efficiency
NET = net_evaluator(load_game("backgammon").new_kernel())


def gap(search, position, stakes, depth):
    search.set_stakes(stakes)
    equities = equities_at(search, position, depth)
    return equities.no_double - equities.double_take


def close_decisions():
    """By class of position. Nobody ever doubles, so that games reach their ends."""
    bot, found = ChampionBot(name="", workers=1, depth=1), defaultdict(list)
    search = CubefulLookahead(NET, [sum(TRIED) / 2] * len(EFFICIENCIES))
    for number in range(MATCHES):
        game = load_game("backgammon", "cube" if number % 2 else "match-7")
        match, dice = Match(game, START), PairDice("efficiency", DiceMode.PAIRED, number, number)
        while not match.result:
            match.throw(dice, 0)
            turn = Turn.asking(game, match.situation)
            if turn.is_about_cube:
                decision = turn.position, stakes_in(game.rules, match.situation)
                if abs(gap(search, *decision, 1)) < CLOSE:
                    found[search.classify(turn.position)].append(decision)
            match.decide(turn.legal[0] if turn.is_about_cube else turn.read_move(bot.begin(turn, math.inf).move))
    return {kind: random.Random(0).sample(each, min(POSITIONS_A_CLASS, len(each))) for kind, each in found.items()}


def misfit(decisions, efficiencies):
    search = CubefulLookahead(NET, efficiencies)
    return sum(gap(search, *decision, DEPTH) - gap(search, *decision, 1) for decision in decisions)


fitted = [sum(TRIED) / 2] * len(EFFICIENCIES)
for kind, decisions in sorted(close_decisions().items(), reverse=True):  # a game only moves on to later classes
    low, high = (misfit(decisions, [*fitted[:kind], tried, *fitted[kind + 1 :]]) for tried in TRIED)
    fitted[kind] = TRIED[0] + (TRIED[1] - TRIED[0]) * low / (low - high)
for name, efficiency in zip(EFFICIENCIES, fitted, strict=True):
    print(f'    "{name}": {efficiency:.2f},')
