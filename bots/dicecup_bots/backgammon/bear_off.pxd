cimport cython
from libc.math cimport INFINITY
from libc.stdlib cimport free
from libc.string cimport memset
from dicecup_protocol.games.backgammon.board cimport CHECKERS, HOME
from dicecup_protocol.games.kernel.kernel cimport allocate

cdef enum:
    POSITIONS = 54264  # up to 15 checkers on 6 points
    MOST_ROLLS = 32

# For one position while the table is built: where the best play of 1 to 4 steps of each die leads.
cdef struct Steps:
    unsigned short best[6][4]

@cython.final
cdef class BearOffTable:
    cdef float* chances
    cdef double* means
    cdef int binomials[HOME][CHECKERS + 1]

    cdef int rank(self, unsigned char* checkers) noexcept nogil
    cdef void solve(self, unsigned char* checkers, Steps* steps) noexcept nogil
    cdef int successors(self, unsigned char* checkers, int die, int* out) noexcept nogil
    cdef int better(self, int one, int other) noexcept nogil
    cdef void add_roll(self, int position, int reached, int ways) noexcept nogil
    cdef float wins_from_second(self, unsigned char* checkers, unsigned char* on_roll) noexcept nogil
