from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from libc.stdlib cimport free, malloc

cdef enum:
    MAX_OUTCOMES = 36

# A position. Only its game knows the layout, and a game may use less than the whole.
cdef struct State:
    unsigned long long words[16]

# The last step of SplitMix64 (Steele, Lea and Flood 2014): every bit of the result depends on all that came in.
cdef inline unsigned long long scramble(unsigned long long bits) noexcept nogil:
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31

# A typed memoryview would double the C of every module that sees it.
cdef inline void* address_of(object view) noexcept:
    return PyMemoryView_GET_BUFFER(view).buf

cdef void* allocate(size_t size) except NULL

cdef class Kernel:
    cdef readonly int max_points, max_plays, outcomes, total_weight
    cdef readonly bint has_draws, has_extra_turns
    cdef int weights[MAX_OUTCOMES]
    cdef State* scratch
    cdef object failure

    cdef int plays(self, State* state, int outcome, State* out) noexcept nogil
    cdef void flip(self, State* after, State* out) noexcept nogil
    cdef int result(self, State* after) noexcept nogil
    cdef bint is_draw(self, State* after) noexcept nogil
    cdef bint moves_again(self, State* after) noexcept nogil
    cdef int promise(self, State* state, State* after) noexcept nogil
    cdef double estimate(self, State* after) noexcept nogil
    cdef bint is_volatile(self, State* after) noexcept nogil
    cdef unsigned long long key(self, State* state) noexcept nogil

    cdef void read(self, str position, State* out) except *
    cdef str write(self, State* state)
    cdef str write_move(self, State* state, State* after)

    cdef void read_turn(self, str position, int outcome, State* out) except *
    cdef int finished(self, State* state) noexcept nogil
