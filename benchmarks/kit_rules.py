"""How much slower a student's search is in the kit than under the grader, whose rules are compiled."""

import time

from common import BACKGAMMON, contact_positions

from dicecup_protocol.games.backgammon.game import Backgammon


def pips(checkers):
    return sum(point * count for point, count in enumerate(checkers, 1))


EVALUATIONS = {
    "pips, blots and points": lambda ours, others: (
        pips(others) - pips(ours) - 4 * ours.count(1) + 3 * sum(count > 1 for count in ours)
    ),
    "blots alone": lambda ours, others: -ours.count(1),
}


def expectimax(game, evaluation, position, dice):
    """To depth 2, as a textbook has it."""

    def static(play):
        board = game.board(play.position)
        return 1000 * game.result(play.position) or evaluation(board["theirs"], board["mine"])

    def after_replies(play):
        return -sum(ways * max(map(static, game.legal(play.position, roll))) for roll, ways in game.rolls.items())

    return max(game.legal(position, dice), key=after_replies)


if __name__ == "__main__":
    games = BACKGAMMON, Backgammon("money")
    for seed, (name, evaluation) in enumerate(EVALUATIONS.items()):
        turns, seconds = contact_positions(60, seed), [0.0, 0.0]
        for turn in turns:  # each only once, since the plain rules remember positions
            choices = set()
            for place, game in enumerate(games):
                start = time.process_time()
                choices.add(expectimax(game, evaluation, *turn))
                seconds[place] += time.process_time() - start
            assert len(choices) == 1
        compiled, plain = (1000 * each / len(turns) for each in seconds)
        print(f"{name}: {plain:.0f} ms a move against {compiled:.0f}, or {plain / compiled:.2f} times as long")
