"""Makes the opening library by the champion's own deep search: the first moves, and the replies to the best two."""

import math

import msgspec

from dicecup_bots.backgammon.filtered import rank
from dicecup_bots.backgammon.openings import LIBRARY, Opening
from dicecup_protocol import Turn, load_game
from dicecup_protocol.games.backgammon.game import START

FIRST_DEPTH, REPLY_DEPTH = 5, 4
GAME = load_game("backgammon", "money")


def search(position, dice, depth):
    """The entry, and the positions that the two best plays reach."""
    turn = Turn.of(GAME, position, dice)
    ranking = rank(turn, None, depth, math.inf)
    (play, value), values = ranking.best(), ranking.values[ranking.depth - 1]
    leaders = [turn.legal[leader].position for leader in sorted(values, key=values.get, reverse=True)[:2]]
    return Opening(position, dice, turn.legal[play].move, round(value, 4), ranking.depth), leaders


first_moves = [search(START, dice, FIRST_DEPTH) for dice in GAME.rolls if dice[0] != dice[1]]
reached = sorted({position for _, leaders in first_moves for position in leaders})
replies = [search(position, dice, REPLY_DEPTH) for position in reached for dice in GAME.rolls]
LIBRARY.write_bytes(msgspec.json.Encoder().encode_lines(entry for entry, _ in first_moves + replies))
