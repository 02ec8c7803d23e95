from libc.string cimport memset
from dicecup_protocol.games.backgammon.board cimport BAR, CHECKERS, HOME, OFF, THEIR_BAR, THEIR_OFF, Board

cdef enum:
    ID_LENGTH = 14
    ID_BYTES = 10

cdef struct Key:
    unsigned char byte[16]

cdef str write_id(Board* board)
cdef void read_id(str position, Board* out) except *
cdef int read_side(bytes key, int bit, int sign, str position, Board* out) except -1
cdef bint is_deadlocked(Board* board) noexcept
