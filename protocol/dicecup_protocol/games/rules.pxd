from libc.stdlib cimport free, malloc

cdef enum:
    MAX_OUTCOMES = 36

# A position. Only its game knows the layout, and a game may use less than the whole.
cdef struct State:
    unsigned long long words[16]

cdef void* allocate(size_t size) except NULL

cdef class Rules:
    cdef readonly int max_points, max_plays, outcomes, total_weight
    cdef int weights[MAX_OUTCOMES]
    cdef State* scratch

    cdef int plays(self, State* state, int outcome, State* out) noexcept nogil
    cdef void flip(self, State* after, State* out) noexcept nogil
    cdef int result(self, State* after) noexcept nogil
    cdef int promise(self, State* state, State* after) noexcept nogil

    cdef void read(self, str position, State* out) except *
    cdef str write(self, State* state)
    cdef str write_move(self, State* state, State* after)

    cdef void read_turn(self, str position, int outcome, State* out) except *
    cdef int finished(self, State* state) noexcept nogil
