from dicecup_protocol.games.kernel.kernel cimport Kernel, State

cdef struct Candidate:
    int index  # among the plays of its roll
    bint is_singular
    double score

# The flags spare most games two calls at every node.
cdef inline bint is_drawn(Kernel kernel, State* after) noexcept nogil:
    return kernel.has_draws and kernel.is_draw(after)

cdef inline bint keeps_turn(Kernel kernel, State* after) noexcept nogil:
    return kernel.has_extra_turns and kernel.moves_again(after)

cdef inline bint is_over(Kernel kernel, State* after) noexcept nogil:
    return kernel.result(after) or is_drawn(kernel, after)

cdef class Evaluator:
    cdef Kernel kernel
    cdef bint prefers_batches, has_worth
    cdef double worth[2][4]
    cdef int side

    cdef double estimate(self, State* after) noexcept nogil
    cdef double value(self, State* after) noexcept nogil
    cdef void prepare(self, State* afters, Candidate* candidates, int count) noexcept nogil
    cdef void score(self, State* afters, Candidate* candidates, int count) noexcept nogil
    cdef void read_after(self, str position, State* out) except *
