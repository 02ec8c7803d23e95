from dicecup_protocol.games.kernel.kernel cimport Kernel, State

cdef class Evaluator:
    cdef Kernel kernel

    cdef double estimate(self, State* after) noexcept nogil
    cdef double value(self, State* after) noexcept nogil
    cdef void read_after(self, str position, State* out) except *
