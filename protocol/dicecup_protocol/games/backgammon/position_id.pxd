from libc.string cimport memcpy, memset
from dicecup_protocol.games.backgammon.board cimport BAR, CHECKERS, HOME, OFF, THEIR_BAR, THEIR_OFF, Board, lowest_bit
from dicecup_protocol.games.backgammon.text cimport Text, append

cdef enum:
    ID_LENGTH = 14
    KEY_BITS = 80

cdef struct Key:
    unsigned char byte[24]  # with room to read eight from any of its ten

cdef bytes BASE64, DIGIT_OF

cdef void write_id(Board* board, Text* out) except *
cdef unsigned long long side_bits(Board* board, int sign) noexcept
cdef void read_id(str position, Board* out) except *
cdef bint read_key(str position, Key* out) except -1
cdef int read_side(Key* key, int bit, int sign, str position, Board* out) except -1
cdef bint is_deadlocked(Board* board) noexcept
cdef unsigned long long bits_from(Key* key, int bit) noexcept nogil
