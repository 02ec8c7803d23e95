"""A whole bot. Try it: dicecup play examples/greedy.py random"""


def choose(turn):
    def merit(play):
        board = turn.board_after(play)  # seen from the opponent, so our checkers are "theirs"
        ours, on_their_bar = board["theirs"], board["mine"][24]
        return 2 * on_their_bar - ours.count(1) - 3 * sum(ours)

    return max(turn.legal, key=merit)
