"""Whole pairs between players in this process, with no clock. A player takes a turn, and returns a move."""

from dicecup_protocol import Turn
from dicecup_protocol.dice import DiceMode, PairDice
from dicecup_protocol.games.match import Action, Match
from dicecup_server.analysis.judging import Transcript


def play_pair(game, seed, number, players):
    """Each match's points for its first seat, and its transcript."""
    dice, points, transcripts = PairDice(seed, DiceMode.PAIRED, number, number), [], []
    for mirror in 0, 1:
        match, actions = Match(game, start := game.start(dice.start())), []
        while not match.result:
            match.throw(dice, mirror)
            turn = Turn.asking(game, match.situation)
            play = turn.read_move(players[match.seat ^ mirror](turn)) if len(turn.legal) > 1 else turn.legal[0]
            actions.append(Action(match.seat, match.dice, play.move))
            match.decide(play)
        points.append(-match.result.points if match.result.winner else match.result.points)
        transcripts.append(Transcript(start, actions))
    return points, transcripts
