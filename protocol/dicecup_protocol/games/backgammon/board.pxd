cdef extern from *:
    int leading_zeros "__builtin_clz" (unsigned int) noexcept nogil
    int lowest_bit "__builtin_ctzll" (unsigned long long) noexcept nogil
    int bit_count "__builtin_popcountll" (unsigned long long) noexcept nogil

# Cells 1 to 24 are the points. The mover's checkers count up from 0 and travel towards point 1;
# the opponent's count down from 0, on its bar and in its tray too.
cdef enum:
    CHECKERS = 15
    POINTS = 24
    HOME = 6
    THEIR_BAR = 0
    BAR = 25
    OFF = 26
    THEIR_OFF = 27
    CELLS = 28
    MAX_STEPS = 4

cdef struct Board:
    signed char cell[CELLS]
    unsigned char steps[MAX_STEPS]  # how the play that led here used its dice; 0 for a die not used

cdef inline int highest_bit(unsigned int mask) noexcept nogil:
    return 31 ^ leading_zeros(mask)

cdef inline unsigned char pack_step(int source, int die) noexcept nogil:
    return source << 3 | die

cdef inline int step_source(unsigned char step) noexcept nogil:
    return step >> 3

cdef inline int step_target(unsigned char step) noexcept nogil:
    return max(0, (step >> 3) - (step & 7))  # 0 is off the board

cdef extern from "dicecup_protocol/games/backgammon/cells.h" nogil:
    unsigned int at_least(const Board* board, int checkers)
    void turn_round(const Board* board, Board* out)
    unsigned long long hash_of(const Board* board)
    void take_step(const Board* board, int source, int target, int steps_cell, int step, Board* out)
