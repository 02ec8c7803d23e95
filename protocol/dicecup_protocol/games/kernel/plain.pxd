cimport cython
from libc.string cimport memcpy, memset
from dicecup_protocol.games.rules cimport Rules, State, scramble

@cython.final
cdef class PlainRules(Rules):
    cdef object game
    cdef list rolls

    cdef int ask_plays(self, State* state, int outcome, State* out) noexcept with gil
    cdef double ask(self, State* after, bint for_result) noexcept with gil
