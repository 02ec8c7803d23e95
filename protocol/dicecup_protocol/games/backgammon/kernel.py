"""Backgammon's plays and scores. board.pxd has the layout of a position."""

from __future__ import annotations

from collections.abc import Mapping

import cython
from cython import address, cast, pointer

if not cython.compiled:
    from dicecup_protocol.games.backgammon.notation_writer import write_play
    from dicecup_protocol.games.backgammon.position_id import read_id, write_id
    from dicecup_protocol.games.kernel.c_names import (
        BAR,
        CELL_KEYS,
        CELLS,
        CHECKERS,
        HOME,
        LONGEST_ENTRY,
        MAX_PLAYS,
        MAX_STEPS,
        OFF,
        TABLE_BITS,
        TABLE_SIZE,
        TEXT_LETTERS,
        THEIR_BAR,
        THEIR_OFF,
        Board,
        Slot,
        State,
        Text,
        append_all,
        at_least,
        finish,
        hash_of,
        highest_bit,
        memcmp,
        pack_step,
        scramble,
        step_source,
        step_target,
        take_step,
        turn_round,
    )
    from dicecup_protocol.games.kernel.kernel import Kernel

# For the mover and then the opponent, the cells of that player's points 1 to 24, its bar and its tray.
CELL_OF = [*range(1, BAR + 1), OFF], [*range(BAR - 1, THEIR_BAR - 1, -1), THEIR_OFF]

for _cell in range(CELLS):
    CELL_KEYS[_cell] = scramble(scramble(_cell + 1))


class BackgammonKernel(Kernel):
    high_die: list[int]
    low_die: list[int]

    # The call to `plays` that is under way.
    dice: list[int]
    dice_count: int
    most_pips: int
    found: int
    open: int  # a bit for each point that the opponent has not made
    out: pointer[State]
    seen: list[Slot]
    generation: int  # slots of an earlier generation are empty, so the table is never cleared

    def __init__(self, max_points: int, rolls: Mapping[tuple[int, ...], int]) -> None:
        super().__init__(max_points, MAX_PLAYS, rolls.values())
        for outcome, (high, low) in enumerate(rolls):
            self.high_die[outcome], self.low_die[outcome] = high, low

    def plays(self, state: pointer[State], outcome: cython.int, out: pointer[State]) -> cython.int:
        board = cast(pointer[Board], state)
        high, low = self.high_die[outcome], self.low_die[outcome]
        occupied: cython.uint = at_least(board, 1)
        self.out, self.most_pips, self.open = out, -1, at_least(board, -1) & ((1 << BAR) - 2)
        self.dice_count = MAX_STEPS if high == low else 2
        self.dice[0], self.dice[1], self.dice[2], self.dice[3] = high, low, low, low
        self.extend(board, occupied, 0, 0, BAR)
        if high != low:
            self.dice[0], self.dice[1] = low, high
            self.extend(board, occupied, 0, 0, BAR)
        return self.found

    def extend(
        self, board: pointer[Board], occupied: cython.uint, played: cython.int, pips: cython.int, highest: cython.int
    ) -> cython.void:
        """Tries the next die from every point up to `highest`. `occupied` has a bit for each point of the mover's.

        Moving a rear checker first never rules out a step further on, so steps need only be tried from the top down.
        """
        moved = cython.declare(Board)
        die = self.dice[played]
        sources: cython.uint = 1 << BAR if occupied >> BAR else occupied & ((2 << highest) - 1)
        # Bearing off needs every checker home, and a die that is too large may only take the rearmost.
        sources &= self.open << die | (0 if occupied >> (HOME + 1) else 1 << min(die, highest_bit(occupied | 1)))
        if not sources:
            self.keep(board, pips)
        while sources:
            source = highest_bit(sources)
            sources ^= 1 << source
            target: cython.int = source - die if source > die else OFF
            take_step(board, source, target, CELLS + played, pack_step(source, die), address(moved))
            now_occupied: cython.uint = occupied ^ (board.cell[source] == 1) << source | 1 << target & ~(1 << OFF)
            if played + 1 == self.dice_count:
                self.keep(address(moved), pips + die)
            else:
                self.extend(address(moved), now_occupied, played + 1, pips + die, source)

    def keep(self, board: pointer[Board], pips: cython.int) -> cython.void:
        """Only the plays that use the most pips are legal: that is both dice where possible, else the larger."""
        if pips < self.most_pips:
            return
        if pips > self.most_pips:
            self.most_pips, self.found = pips, 0
            self.generation += 1
        # A double played from the top down cannot reach a position twice.
        if self.dice_count == MAX_STEPS or not self.is_repeat(board):
            cast(pointer[Board], self.out + self.found)[0] = board[0]
            self.found += 1

    def is_repeat(self, board: pointer[Board]) -> cython.bint:
        """Whether this position has been kept already. If not, it is noted as the next play."""
        index: cython.uint = hash_of(board) >> (64 - TABLE_BITS)
        while self.seen[index].generation == self.generation:
            if memcmp(self.out + self.seen[index].play, board, CELLS) == 0:
                return True
            index = (index + 1) % TABLE_SIZE
        self.seen[index].generation, self.seen[index].play = self.generation, self.found
        return False

    def flip(self, after: pointer[State], out: pointer[State]) -> cython.void:
        turn_round(cast(pointer[Board], after), cast(pointer[Board], out))

    def result(self, after: pointer[State]) -> cython.int:
        board = cast(pointer[Board], after)
        if board.cell[OFF] < CHECKERS:
            return 0
        if board.cell[THEIR_OFF] or self.max_points == 1:
            return 1
        for point in range(THEIR_BAR, HOME + 1):
            if board.cell[point]:
                return 3
        return 2

    def promise(self, state: pointer[State], after: pointer[State]) -> cython.int:
        """Hit, bear off, make points, leave no blots; judged only on the points that the move touches."""
        old, new = cast(pointer[Board], state), cast(pointer[Board], after)
        score: cython.int = 4 * (old.cell[THEIR_BAR] - new.cell[THEIR_BAR] + new.cell[OFF] - old.cell[OFF])
        touched: cython.uint = 0
        for index in range(MAX_STEPS):
            touched |= 1 << step_source(new.steps[index]) | 1 << step_target(new.steps[index])
        touched &= ~(1 << BAR | 1)
        while touched:
            point = highest_bit(touched)
            touched ^= 1 << point
            score += safety(new.cell[point]) - safety(old.cell[point])
        return score

    def is_volatile(self, after: pointer[State]) -> cython.bint:
        """The mover has left a blot under a direct shot."""
        board = cast(pointer[Board], after)
        nearest_shooter: cython.int = -BAR
        for point in range(BAR):
            if board.cell[point] < 0:
                nearest_shooter = point
            elif board.cell[point] == 1 and point - nearest_shooter <= 6:
                return True
        return False

    def key(self, state: pointer[State]) -> cython.ulonglong:
        board = cast(pointer[Board], state)
        total: cython.ulonglong = 0
        for cell in range(CELLS):
            total += board.cell[cell] * CELL_KEYS[cell]
        return total

    def read(self, position: str, out: pointer[State]) -> cython.void:
        read_id(position, cast(pointer[Board], out))

    def write(self, state: pointer[State]) -> str:
        text = cython.declare(Text)
        text.length = 0
        write_id(cast(pointer[Board], state), address(text))
        return finish(address(text))

    def write_move(self, state: pointer[State], after: pointer[State]) -> str:
        text = cython.declare(Text)
        text.length = 0
        write_play(cast(pointer[Board], state), cast(pointer[Board], after), address(text))
        return finish(address(text))

    def legal_as_json(self, position: str, outcome: cython.int) -> str:
        """What encoding `legal` would give, without the three objects for each play."""
        state = cython.declare(State)
        reached = cython.declare(State)
        text = cython.declare(Text)
        self.read_turn(position, outcome, address(state))
        written, text.length = "", 0
        for index in range(self.plays(address(state), outcome, self.scratch)):
            if text.length > TEXT_LETTERS - LONGEST_ENTRY:
                written, text.length = written + finish(address(text)), 0
            self.flip(self.scratch + index, address(reached))
            append_all(address(text), b',{"move":"' if index else b'[{"move":"')
            write_play(cast(pointer[Board], address(state)), cast(pointer[Board], self.scratch + index), address(text))
            append_all(address(text), b'","position":"')
            write_id(cast(pointer[Board], address(reached)), address(text))
            append_all(address(text), b'"}')
        append_all(address(text), b"]")
        return written + finish(address(text))


def safety(checkers: cython.int) -> cython.int:
    return 2 * (checkers > 1) - (checkers == 1)


def checker_counts(position: str) -> tuple[list[int], list[int]]:
    """The mover's and the opponent's checkers, each on its own points 1 to 24 and then its bar."""
    board = cython.declare(Board)
    read_id(position, address(board))
    mine, theirs = [], []
    for point in range(1, BAR + 1):
        mine.append(max(0, board.cell[point]))
        theirs.append(max(0, -board.cell[BAR - point]))
    return mine, theirs


def write_boards(positions: list[str]) -> bytearray:
    """The `checker_counts` of each, one after another."""
    board = cython.declare(Board)
    turned = cython.declare(Board)
    written = bytearray(2 * BAR * len(positions))
    out: cython.p_char = written
    for position in positions:
        read_id(position, address(board))
        turn_round(address(board), address(turned))
        for point in range(BAR):
            out[point], out[BAR + point] = max(0, board.cell[point + 1]), max(0, turned.cell[point + 1])
        out += 2 * BAR
    return written


def outline(position: str) -> tuple[int, int, int]:
    """Each side's rearmost point, the mover's first; and the fewest checkers that either has where they began."""
    board = cython.declare(Board)
    read_id(position, address(board))
    mine: cython.int = 0
    theirs: cython.int = 0
    for point in range(1, BAR + 1):
        mine, theirs = point if board.cell[point] > 0 else mine, point if board.cell[BAR - point] < 0 else theirs
    unmoved = min(
        _up_to(board.cell[6], 5) + _up_to(board.cell[8], 3) + _up_to(board.cell[13], 5) + _up_to(board.cell[24], 2),
        _up_to(-board.cell[19], 5)
        + _up_to(-board.cell[17], 3)
        + _up_to(-board.cell[12], 5)
        + _up_to(-board.cell[1], 2),
    )
    return mine, theirs, unmoved


def _up_to(checkers: cython.int, most: cython.int) -> cython.int:
    return max(0, min(checkers, most))
