cimport cython
from dicecup_protocol.games.kernel.kernel cimport MAX_OUTCOMES, Kernel, State, scramble

cdef enum:
    MAX_COUNTERS = 500
    MAX_RUNS = 31  # heaps of 32 different sizes would need 528 counters

# Equal heaps are one run, and runs are sorted by size, so that a position has one form and a play is listed once.
cdef struct Run:
    short size, count

cdef struct Heaps:
    int length
    Run runs[MAX_RUNS]

cdef unsigned long long SIZE_KEYS[MAX_COUNTERS + 1]

cdef void add_heap(Heaps* heaps, int size) noexcept nogil
cdef void remove_heap(Heaps* heaps, int run) noexcept nogil
cdef list sizes_of(Heaps* heaps)

@cython.final
cdef class NimKernel(Kernel):
    cdef bint splits, unequal_only
    cdef int most_taken[MAX_OUTCOMES]
