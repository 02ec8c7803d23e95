"""What the network sees of a position: its checkers, and features that would be slow to learn from them.

inputs.pxd defines the slots. They are part of the weights file's format.
"""

from __future__ import annotations

import cython
from cython import address, pointer

if not cython.compiled:
    from dicecup_bots.backgammon.c_names import FULL_ROLLS, WINDOW, Inputs, Masks, SideInputs
    from dicecup_bots.search.c_names import sqrt
    from dicecup_protocol.games.kernel.c_names import (
        BAR,
        HOME,
        OFF,
        Board,
        at_least,
        bit_count,
        highest_bit,
        turn_round,
    )


def describe(board: pointer[Board], out: pointer[Inputs]) -> cython.bint:
    """`board` is seen from the player who has just moved. Returns whether there is still contact."""
    turned = cython.declare(Board)
    turn_round(board, address(turned))
    mover_pips = describe_side(board, address(out.sides[0]))
    opponent_pips = describe_side(address(turned), address(out.sides[1]))
    lead: cython.double = 24 * (opponent_pips - mover_pips - 4) / sqrt(mover_pips + opponent_pips)  # a roll is worth 4
    out.lead, out.constant = cython.cast(cython.int, max(0.0, min(128.5 + lead, 255.0))), 0
    return bool(out.sides[0].pips_to_pass)


def has_contact(board: pointer[Board]) -> cython.bint:
    enemy: cython.uint = ~at_least(board, 0)
    return highest_bit(enemy & -enemy) < highest_bit(at_least(board, 1) | 1)


def describe_side(board: pointer[Board], out: pointer[SideInputs]) -> cython.int:
    """Returns the pips of the board's own side."""
    masks = cython.declare(Masks)
    points: cython.uint = (1 << BAR) - 2
    masks.own, masks.made = at_least(board, 1), at_least(board, 2) & points
    masks.enemy, masks.enemy_made = ~at_least(board, 0), ~at_least(board, -1) & points
    enemy_rearmost = highest_bit(masks.enemy & -masks.enemy)
    rearmost, rear_point = highest_bit(masks.own | 1), highest_bit(masks.made | 1)

    pips: cython.short = 0
    spare: cython.short = 0
    to_pass: cython.short = 0
    for point in range(1, BAR + 1):
        count: cython.short = max(0, board.cell[point])
        out.checkers[point - 1] = count
        pips += count * point
        spare += count * max(0, point - HOME)
        to_pass += count * max(0, point - enemy_rearmost)
    if rear_point > HOME:
        spare -= 2 * (rear_point - HOME)
    out.borne_off, out.rearmost, out.rear_point = board.cell[OFF], rearmost, rear_point
    out.spare_pips, out.pips_to_pass = min(spare, 255), min(to_pass, 255)
    out.home_points = bit_count(masks.made & ((2 << HOME) - 1))
    out.blots = bit_count((masks.own & ~masks.made & points) >> enemy_rearmost)
    anchors: cython.uint = masks.made >> WINDOW & ~1
    out.front_anchor = highest_bit(anchors & -anchors) if anchors else 0
    out.prime = 0
    row: cython.uint = masks.made
    while row:
        row &= row >> 1
        out.prime += 1

    out.escapes, out.containment = full_rolls(masks.enemy_made, rearmost), 36
    if to_pass:
        for point in range(BAR - 9, BAR + 1):
            out.containment = min(out.containment, full_rolls(masks.enemy_made, point))
    count_shots(address(masks), board.cell[BAR], out)
    return pips


def count_shots(masks: pointer[Masks], on_bar: cython.int, out: pointer[SideInputs]) -> cython.void:
    points: cython.uint = (1 << BAR) - 2
    blots: cython.uint = masks.enemy & ~masks.enemy_made & points & ((1 << out.rearmost) - 1)
    out.shots, out.double_shots, out.pips_hit = 0, 0, 0
    if not blots:
        return
    free: cython.uint = points & ~masks.enemy_made
    landings = cython.declare(cython.uint[7])  # type: ignore[misc, valid-type]
    ready = cython.declare(cython.uint[7])  # type: ignore[misc, valid-type]
    reached = cython.declare(cython.uint[36])  # type: ignore[misc, valid-type]
    for die in range(1, 7):
        landings[die] = (1 << BAR if on_bar else masks.own) >> die & free
        ready[die] = masks.own & points | landings[die] if landings[die] else 0  # for the next die
        movers: cython.uint = ready[die]
        for step in range(3):
            movers |= movers >> die & free if step + max(on_bar, 1) < 4 else 0
        reached[7 * (die - 1)] = landings[die] | movers
        for other in range(1, die):
            onward: cython.uint = ready[die] >> other | ready[other] >> die if on_bar < 2 else 0
            reached[6 * die + other - 7] = reached[6 * other + die - 7] = landings[die] | landings[other] | onward
    shots: cython.int = 0
    double_shots: cython.int = 0
    pips: cython.int = 0
    for roll in range(36):  # which the compiler does four at a time
        hits: cython.int = reached[roll] & blots
        shots += hits != 0
        double_shots += hits & (hits - 1) != 0
        pips += exponent_of(hits & ~(hits >> 1) | 1)
    out.shots, out.double_shots, out.pips_hit = shots, double_shots, pips // 4


def exponent_of(number: cython.float) -> cython.int:
    """As `highest_bit`, for which there is no vector instruction."""
    return (cython.cast(pointer[cython.int], address(number))[0] >> 23) - 127


def full_rolls(enemy_made: cython.uint, point: cython.int) -> cython.int:
    ahead: cython.ulonglong = enemy_made
    return FULL_ROLLS[ahead << WINDOW >> point & ((1 << WINDOW) - 1)]


def _count_full_rolls() -> None:
    """In a window, the highest bit is the point next to the checker."""
    window: cython.int
    first: cython.int
    second: cython.int
    for window in range(1 << WINDOW):
        for first in range(1, 7):
            for second in range(1, 7):
                no_way = window >> (WINDOW - first) & window >> (WINDOW - second)
                FULL_ROLLS[window] += ~(no_way | window >> (WINDOW - first - second)) & 1


_count_full_rolls()
