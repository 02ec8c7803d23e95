cimport cython
from libc.string cimport memcpy, memset
from dicecup_protocol.games.kernel.kernel cimport Kernel, State, scramble

cdef enum:
    RESULT = 0
    ESTIMATE = 1
    IS_DRAW = 2
    MOVES_AGAIN = 3

@cython.final
cdef class PlainKernel(Kernel):
    cdef object game
    cdef list rolls

    cdef int ask_plays(self, State* state, int outcome, State* out) noexcept with gil
    cdef double ask(self, State* after, int question) noexcept with gil
