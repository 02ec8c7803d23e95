cimport cython
from libc.string cimport memcmp, memcpy
from dicecup_protocol.games.backgammon.board cimport (
    BAR, CELLS, CHECKERS, HOME, MAX_STEPS, OFF, THEIR_BAR, THEIR_OFF,
    Board, at_least, hash_of, highest_bit, pack_step, step_source, step_target, take_step, turn_round,
)
from dicecup_protocol.games.backgammon.notation_writer cimport write_play
from dicecup_protocol.games.backgammon.position_id cimport read_id, write_id
from dicecup_protocol.games.backgammon.text cimport LONGEST_ENTRY, TEXT_LETTERS, Text, append_all, finish
from dicecup_protocol.games.kernel.kernel cimport MAX_OUTCOMES, Kernel, State, scramble

cdef enum:
    MAX_PLAYS = 3060  # the ways to share four steps among 15 checkers
    TABLE_BITS = 10  # two different dice have at most 2 * 15 * 15 plays, so the table never fills
    TABLE_SIZE = 1024

cdef struct Slot:
    unsigned long long generation
    int play

cdef unsigned long long CELL_KEYS[CELLS]

cdef int _up_to(int checkers, int most) noexcept nogil
cdef int safety(int checkers) noexcept nogil

@cython.final
cdef class BackgammonKernel(Kernel):
    cdef int high_die[MAX_OUTCOMES]
    cdef int low_die[MAX_OUTCOMES]

    cdef int dice[MAX_STEPS]
    cdef int dice_count, most_pips, found
    cdef unsigned int open
    cdef State* out
    cdef Slot seen[TABLE_SIZE]
    cdef unsigned long long generation

    cdef void extend(self, Board* board, unsigned int occupied, int played, int pips, int highest) noexcept nogil
    cdef void keep(self, Board* board, int pips) noexcept nogil
    cdef bint is_repeat(self, Board* board) noexcept nogil
