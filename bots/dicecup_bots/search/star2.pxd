cimport cython
from dicecup_bots.search.depth_limited cimport DepthLimitedSearch, Shelf, bring_forward
from dicecup_protocol.games.rules cimport MAX_OUTCOMES, State

cdef enum:
    PROBES_AT_LAST_MOVE = 3

# How far the search of one child of a chance node has come.
cdef struct Roll:
    Shelf shelf
    int count, searched
    double best

@cython.final
cdef class Star2(DepthLimitedSearch):
    cdef void open_roll(self, State* state, int outcome, int depth, Roll* roll) noexcept nogil
    cdef void advance(self, Roll* roll, int limit, int depth, double alpha, double beta) noexcept nogil
