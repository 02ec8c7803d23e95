"""What the large network sees besides: which rolls would hit, make a point or play safely, for each player.

These are quick estimates. They leave out the third and fourth moves of a double, and that both dice must be played.
tactics.pxd defines the slots. They are part of the weights file's format.
"""

from __future__ import annotations

import cython
from cython import address, pointer, sizeof

if not cython.compiled:
    from dicecup_bots.backgammon.c_names import (
        ALL_DICE,
        FIRST_DIE_IN,
        FIRST_TO_MAKE,
        POINTS_TO_MAKE,
        SECOND_DIE_IN,
        SUM_IN,
        Forces,
        RollCounts,
        Rolls,
        RollsByPoint,
        Tactics,
    )
    from dicecup_protocol.games.kernel.c_names import (
        BAR,
        HOME,
        Board,
        at_least,
        bit_count,
        highest_bit,
        memset,
        turn_round,
    )

DOUBLES = sum(1 << 7 * die for die in range(6))


def describe_tactics(board: pointer[Board], out: pointer[Tactics]) -> cython.void:
    """`board` is seen from the player who has just moved."""
    turned = cython.declare(Board)
    turn_round(board, address(turned))
    memset(out, 0, sizeof(Tactics))
    count_rolls(board, address(out.counts[0]), address(out.by_point[0]))
    count_rolls(address(turned), address(out.counts[1]), address(out.by_point[1]))


def find_forces(board: pointer[Board], out: pointer[Forces]) -> cython.void:
    points: cython.uint = (1 << BAR) - 2
    enemy: cython.uint = ~at_least(board, 0)
    stacked: cython.uint = at_least(board, 3) & points
    out.own, out.made, out.free = at_least(board, 1) & points, at_least(board, 2) & points, at_least(board, -1) & points
    out.blots, out.enemy_blots = out.own & ~out.made, enemy & out.free
    out.ahead = -(enemy & -enemy)
    out.spares = out.blots | stacked
    out.builders = out.spares | out.made >> 9 << 9
    out.pairs = (out.made & ~stacked) >> HOME << HOME | at_least(board, 4) & points | out.made >> 8 << 8
    out.on_bar, out.entering = board.cell[BAR], ALL_DICE
    if out.on_bar:
        out.entering = 0
        for die in range(1, 7):
            out.entering |= (out.free >> (BAR - die) & 1) << (die - 1)


def count_rolls(board: pointer[Board], counts: pointer[RollCounts], by_point: pointer[RollsByPoint]) -> cython.void:
    forces = cython.declare(Forces)
    find_forces(board, address(forces))
    blocking: Rolls = 0
    pointing: Rolls = 0
    covering: Rolls = 0
    any_point: Rolls = 0
    for point in range(FIRST_TO_MAKE, FIRST_TO_MAKE + POINTS_TO_MAKE):
        rolls = making(address(forces), point)
        by_point.making[point - FIRST_TO_MAKE] = bit_count(rolls)
        any_point |= rolls
        blocking |= rolls if 3 <= point <= HOME + 1 else 0
        pointing |= rolls if forces.enemy_blots >> point & 1 else 0
        covering |= rolls if point <= HOME + 1 and (forces.blots & forces.ahead) >> point & 1 else 0

    hits: Rolls = 0
    home_hits: Rolls = 0
    targets: cython.uint = forces.enemy_blots
    while targets:
        point = highest_bit(targets)
        targets ^= 1 << point
        rolls = reaching(address(forces), forces.own, point)
        by_point.hitting[point - 1] = bit_count(rolls)
        hits |= rolls
        home_hits |= rolls if point <= HOME else 0

    anchoring: Rolls = 0
    for point in range(18, 22):
        anchoring |= making(address(forces), point)
    counts.blocking, counts.pointing, counts.covering = bit_count(blocking), bit_count(pointing), bit_count(covering)
    counts.home_hits, counts.anchoring = bit_count(home_hits), bit_count(anchoring)
    counts.good = bit_count(hits | blocking | covering | anchoring)
    counts.safe = 0 if forces.on_bar else bit_count(safe_rolls(address(forces)) | any_point)
    counts.dancing = 36 - bit_count(with_dice(forces.entering, ALL_DICE if forces.on_bar < 2 else forces.entering))

    rearmost = BAR if forces.on_bar else highest_bit(forces.own | 1)
    distances: cython.uint = 0
    for distance in range(1, 13):
        distances |= (forces.made << distance >> rearmost & 1) << (distance - 1)
    counts.joining = bit_count(with_dice(distances, ALL_DICE) | with_sum(distances))
    for die in range(1, 7):
        counts.awkward_dice += 6 * ((forces.builders >> die & forces.free) >> 3 == 0)
    counts.home_blots = 9 * min(bit_count(forces.blots & forces.ahead & ((2 << HOME) - 1)), 4)
    counts.blockade = 6 * bit_count(forces.made >> 1 >> highest_bit(forces.ahead & -forces.ahead | 1) & ALL_DICE)


def safe_rolls(forces: pointer[Forces]) -> Rolls:
    """By spare checkers, by clearing the rearmost point, or by moving a pair with a double."""
    havens: cython.uint = (forces.own | ~forces.ahead) & forces.free
    rearmost = highest_bit(forces.own | 1)
    by_spare: cython.uint = 0
    by_rearmost: cython.uint = 0
    by_pair: cython.uint = 0
    for die in range(1, 7):
        clears: cython.uint = (rearmost <= min(die, HOME)) | (havens << die >> rearmost & 1)
        bears_off: cython.uint = (rearmost <= HOME) & (forces.spares >> min(die, rearmost) & 1)
        by_rearmost |= clears << (die - 1)
        by_spare |= (bears_off | (forces.spares >> die & havens != 0)) << (die - 1)
        by_pair |= (clears | (forces.made >> die & forces.free != 0)) << (die - 1)
    sums: cython.uint = 0
    for distance in range(3, 12):
        sums |= (forces.spares >> distance & havens != 0) << (distance - 1)
    rolls: Rolls = with_dice(by_spare, by_spare) | with_sum(sums)
    if not forces.spares >> rearmost:
        rolls |= with_dice(by_rearmost, by_rearmost)
    return rolls & ~DOUBLES | with_dice(by_pair, by_pair) & DOUBLES


def reaching(forces: pointer[Forces], movers: cython.uint, point: cython.int) -> Rolls:
    """The rolls that bring a checker from the bar, or one of `movers`, to a free point."""
    first: cython.uint = (1 << BAR if forces.on_bar else movers) >> (point + 1)
    rolls: Rolls = with_dice(first, ALL_DICE)
    if forces.on_bar < 2:
        rolls |= with_dice(movers >> (point + 1), forces.entering)
        rolls |= with_sum(first) & with_dice(forces.free >> (point + 1), ALL_DICE)
    return rolls


def making(forces: pointer[Forces], point: cython.int) -> Rolls:
    if not (forces.free & ~forces.made) >> point & 1:
        return 0
    if forces.blots >> point & 1:
        return reaching(forces, forces.builders, point)
    near: cython.uint = 0 if forces.on_bar else forces.builders >> (point + 1)
    paired: cython.uint = forces.pairs >> (point + 1) & forces.entering
    return with_dice(near, near) & ~DOUBLES | with_dice(paired, paired) & DOUBLES


def with_dice(one: cython.uint, other: cython.uint) -> Rolls:
    """The rolls that have a die from each set. Distances beyond a die are passed over."""
    one, other = one & ALL_DICE, other & ALL_DICE
    return FIRST_DIE_IN[one] & SECOND_DIE_IN[other] | FIRST_DIE_IN[other] & SECOND_DIE_IN[one]


def with_sum(distances: cython.uint) -> Rolls:
    return SUM_IN[0][distances & ALL_DICE] | SUM_IN[1][distances >> 6 & ALL_DICE]


def _fill_tables() -> None:
    dice: cython.int
    roll: cython.int
    for dice in range(ALL_DICE + 1):
        for roll in range(36):
            first, second = roll // 6, roll % 6  # each is one less than its die
            bit: Rolls = cython.cast(Rolls, 1) << roll
            FIRST_DIE_IN[dice] |= bit * (dice >> first & 1)
            SECOND_DIE_IN[dice] |= bit * (dice >> second & 1)
            SUM_IN[(first + second + 1) // 6][dice] |= bit * (dice >> (first + second + 1) % 6 & 1)


_fill_tables()
