"""GNU Backgammon Position IDs.

For the player not on roll and then the player on roll: each of that player's points 1 to 24 and then the bar,
as a 1 for every checker and a closing 0. The 80 bits are packed lowest first, and written in Base64 without padding.
"""

from __future__ import annotations

import re
from binascii import a2b_base64, b2a_base64

import cython
from cython import address, pointer, sizeof

from dicecup_protocol.errors import BadPosition, quoted

if not cython.compiled:
    from dicecup_protocol.games.c_names import (
        BAR,
        CHECKERS,
        HOME,
        ID_BYTES,
        ID_LENGTH,
        OFF,
        THEIR_BAR,
        THEIR_OFF,
        Board,
        Key,
        memset,
    )

_has_id_shape = re.compile(r"[A-Za-z0-9+/]{14}").fullmatch


def write_id(board: pointer[Board]) -> str:
    key = cython.declare(Key)
    memset(address(key), 0, sizeof(Key))
    bit: cython.int = 0
    for index in range(2 * BAR):
        count: cython.int = max(0, -board.cell[BAR - 1 - index] if index < BAR else board.cell[index - BAR + 1])
        ones: cython.int = ((1 << count) - 1) << (bit & 7)
        for offset in range(3):
            key.byte[(bit >> 3) + offset] |= ones >> (8 * offset)
        bit += count + 1
    encoded: bytes = b2a_base64(key.byte[:ID_BYTES])  # type: ignore[arg-type]  # a C array slices to bytes
    return encoded[:ID_LENGTH].decode("ascii")


def read_id(position: str, out: pointer[Board]) -> cython.void:
    """Raises BadPosition for text that is no Position ID, and for a position that no game could hold."""
    if not _has_id_shape(position):
        raise BadPosition(f"{quoted(position)} is not a Position ID, which has 14 characters, like 4HPwATDgc/ABMA.")
    memset(out, 0, sizeof(Board))
    key: bytes = a2b_base64(position + "==")
    bits_read = read_side(key, read_side(key, 0, -1, position, out), 1, position, out)
    if int.from_bytes(key, "little") >> bits_read:
        raise _impossible(position, "it goes on after the last checker")
    if out.cell[OFF] == CHECKERS:
        raise _impossible(position, "the player to move has no checkers")
    if is_deadlocked(out):
        raise _impossible(position, "both players are on the bar against a closed board")


def read_side(key: bytes, bit: cython.int, sign: cython.int, position: str, out: pointer[Board]) -> cython.int:
    """Places one player's checkers, reading from `bit` on, and returns the first bit not read."""
    placed: cython.int = 0
    point: cython.int = 1
    while point <= BAR:
        # With at most 15 checkers a side, `bit` stays below 80.
        if key[bit >> 3] >> (bit & 7) & 1:
            cell: cython.int = point if sign > 0 else BAR - point
            if placed == CHECKERS:
                raise _impossible(position, "a player has more than 15 checkers")
            if out.cell[cell] * sign < 0:
                raise _impossible(position, f"both players have checkers on point {point}")
            out.cell[cell] += sign
            placed += 1
        else:
            point += 1
        bit += 1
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
