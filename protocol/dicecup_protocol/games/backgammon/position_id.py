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
        lowest_bit,
        memcpy,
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
    if bits_from(address(key), bits_read) & ((1 << (KEY_BITS - bits_read)) - 1):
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
    pending: cython.uint = 0
    seen: cython.int = 0
    for index in range(ID_LENGTH):
        digit: cython.int = digits[min(ord(position[index]), 127)]
        pending, seen = pending << 6 | digit, seen | digit
        if index & 3:  # which completes a byte
            out.byte[6 * index // 8] = pending >> (6 * index + 6) % 8
    return seen < 64


def bits_from(key: pointer[Key], bit: cython.int) -> cython.ulonglong:
    word: cython.ulonglong = 0
    memcpy(address(word), address(key.byte[bit >> 3]), 8)
    return word >> (bit & 7)


def read_side(key: pointer[Key], bit: cython.int, sign: cython.int, position: str, out: pointer[Board]) -> cython.int:
    """Places one player's checkers, reading from `bit` on, and returns the first bit not read."""
    placed: cython.int = 0
    bits = bits_from(key, bit) | cython.cast(cython.ulonglong, 1) << 63  # so that there is always a next one
    while (point := 1 + lowest_bit(bits) - placed) <= BAR:  # a checker's point is told by the zeros before it
        cell: cython.int = point if sign > 0 else BAR - point
        if placed == CHECKERS:
            raise _impossible(position, "a player has more than 15 checkers")
        if sign * out.cell[cell] < 0:
            raise _impossible(position, f"both players have checkers on point {point}")
        out.cell[cell] += sign
        placed += 1
        bits &= bits - 1
    out.cell[OFF if sign > 0 else THEIR_OFF] = sign * (CHECKERS - placed)
    return bit + BAR + placed


def is_deadlocked(board: pointer[Board]) -> cython.bint:
    """Play cannot lead to such a position, and a match that started from one would never end."""
    for point in range(1, HOME + 1):
        if board.cell[point] < 2 or board.cell[BAR - point] > -2:
            return False
    return bool(board.cell[BAR] and board.cell[THEIR_BAR])


def _impossible(position: str, reason: str) -> BadPosition:
    return BadPosition(f"The position {position} is impossible: {reason}.")
