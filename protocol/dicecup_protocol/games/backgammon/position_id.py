"""GNU Backgammon Position IDs.

For the player not on roll and then the player on roll: each of that player's points 1 to 24 and then the bar,
as a 1 for every checker and a closing 0. The 80 bits are packed lowest first, and written in Base64 without padding.
"""

from __future__ import annotations

import cython
from cython import address, pointer, sizeof

from dicecup_protocol.errors import BadPosition, quoted

if not cython.compiled:
    from dicecup_protocol.games.kernel.c_names import (
        BAR,
        CHECKERS,
        HOME,
        ID_LENGTH,
        KEY_BITS,
        OFF,
        THEIR_BAR,
        THEIR_OFF,
        Board,
        Key,
        Text,
        append,
        highest_bit,
        memset,
    )

BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
DIGIT_OF = bytes([BASE64.find(code) & 255 for code in range(128)])


def write_id(board: pointer[Board], out: pointer[Text]) -> cython.void:
    key = cython.declare(Key)
    memset(address(key), 0, sizeof(Key))
    bits = side_bits(board, -1)
    first_length: cython.int = BAR + CHECKERS + board.cell[THEIR_OFF]
    second = side_bits(board, 1)
    for index in range(8):
        key.byte[index] = (bits | second << first_length) >> 8 * index
    key.byte[8], key.byte[9] = second >> (64 - first_length), second >> (72 - first_length)
    alphabet: bytes = BASE64
    for index in range(ID_LENGTH):
        two_bytes: cython.int = key.byte[6 * index // 8] << 8 | key.byte[6 * index // 8 + 1]
        append(out, alphabet[two_bytes >> (10 - 6 * index % 8) & 63])


def side_bits(board: pointer[Board], sign: cython.int) -> cython.ulonglong:
    """One player's part of the key, of up to 40 bits."""
    bits: cython.ulonglong = 0
    for point in range(BAR, 0, -1):
        count: cython.int = max(0, sign * board.cell[point if sign > 0 else BAR - point])
        bits = bits << (count + 1) | (1 << count) - 1
    return bits


def read_id(position: str, out: pointer[Board]) -> cython.void:
    """Raises BadPosition for text that is no Position ID, and for a position that no game could hold."""
    key = cython.declare(Key)
    if not read_key(position, address(key)):
        raise BadPosition(f"{quoted(position)} is not a Position ID, which has 14 characters, like 4HPwATDgc/ABMA.")
    memset(out, 0, sizeof(Board))
    bits_read = read_side(address(key), read_side(address(key), 0, -1, position, out), 1, position, out)
    for bit in range(bits_read, KEY_BITS):
        if key.byte[bit >> 3] >> (bit & 7) & 1:
            raise _impossible(position, "it goes on after the last checker")
    if out.cell[OFF] == CHECKERS:
        raise _impossible(position, "the player to move has no checkers")
    if is_deadlocked(out):
        raise _impossible(position, "both players are on the bar against a closed board")


def read_key(position: str, out: pointer[Key]) -> cython.bint:
    """False if the text is not 14 characters of Base64."""
    if len(position) != ID_LENGTH:
        return False
    memset(out, 0, sizeof(Key))
    digits: bytes = DIGIT_OF
    for index in range(ID_LENGTH):
        digit: cython.int = digits[min(ord(position[index]), 127)]
        if digit > 63:
            return False
        two_bytes: cython.int = digit << (10 - 6 * index % 8)
        out.byte[6 * index // 8] |= two_bytes >> 8
        out.byte[6 * index // 8 + 1] |= two_bytes
    return True


def read_side(key: pointer[Key], bit: cython.int, sign: cython.int, position: str, out: pointer[Board]) -> cython.int:
    """Places one player's checkers, reading from `bit` on, and returns the first bit not read."""
    placed: cython.int = 0
    for point in range(1, BAR + 1):
        # With at most 15 checkers a side, `bit` stays below 80. Counting ones at once saves a branch for each.
        at: cython.int = bit >> 3
        ahead: cython.uint = (key.byte[at] | key.byte[at + 1] << 8 | key.byte[at + 2] << 16) >> (bit & 7)
        count = highest_bit(ahead ^ (ahead + 1))
        cell: cython.int = point if sign > 0 else BAR - point
        if count * out.cell[cell] and placed < CHECKERS:
            raise _impossible(position, f"both players have checkers on point {point}")
        if placed + count > CHECKERS:
            raise _impossible(position, "a player has more than 15 checkers")
        out.cell[cell] += sign * count
        placed += count
        bit += count + 1
    out.cell[OFF if sign > 0 else THEIR_OFF] = sign * (CHECKERS - placed)
    return bit


def is_deadlocked(board: pointer[Board]) -> cython.bint:
    """Play cannot lead to such a position, and a match that started from one would never end."""
    for point in range(1, HOME + 1):
        if board.cell[point] < 2 or board.cell[BAR - point] > -2:
            return False
    return bool(board.cell[BAR] and board.cell[THEIR_BAR])


def _impossible(position: str, reason: str) -> BadPosition:
    return BadPosition(f"The position {position} is impossible: {reason}.")
