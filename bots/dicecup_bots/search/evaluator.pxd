from dicecup_protocol.games.rules cimport Rules, State

cdef class Evaluator:
    cdef Rules rules

    cdef double estimate(self, State* after) noexcept nogil
    cdef double value(self, State* after) noexcept nogil
    cdef void read_after(self, str position, State* out) except *
