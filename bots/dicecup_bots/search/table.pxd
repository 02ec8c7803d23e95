cimport cython
from dicecup_protocol.games.kernel.kernel cimport address_of

cdef enum:
    BUCKET = 4
    BUCKET_BITS = 17

cdef struct Entry:
    unsigned long long check  # the position's key, mixed with the rest, so that a half-written entry matches nothing
    double lower, upper
    unsigned int salt
    short best_play
    signed char depth
    signed char reached_horizon

cdef unsigned long long digest(Entry* entry) noexcept nogil

@cython.final
cdef class Table:
    cdef object memory
    cdef Entry* entries
    cdef public unsigned int salt

    cdef Entry* bucket(self, unsigned long long key) noexcept nogil
    cdef void find(self, unsigned long long key, int depth, Entry* out) noexcept nogil
    cdef void store(self, unsigned long long key, Entry entry) noexcept nogil
