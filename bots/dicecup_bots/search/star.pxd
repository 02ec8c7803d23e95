cimport cython
from libc.string cimport memset
from dicecup_bots.search.evaluator cimport Candidate, Evaluator
from dicecup_bots.search.depth_limited cimport (
    MAX_PLIES, NO_PLAY, DepthLimitedSearch, PlayBuffer, bring_forward, promote,
)
from dicecup_bots.search.table cimport Entry, Table
from dicecup_protocol.games.kernel.kernel cimport MAX_OUTCOMES, State, scramble

# How far the search of one child of a chance node has come.
cdef struct Roll:
    PlayBuffer buffer
    int count, searched, best_play
    double best

@cython.final
cdef class Star(DepthLimitedSearch):
    cdef int probes, last_probes
    cdef bint has_table, has_killers
    cdef Table table
    cdef object own_memory, salt
    cdef unsigned long long killers[MAX_PLIES][MAX_OUTCOMES]

    cdef double search_rolls(self, State* state, int depth, double alpha, double beta, short* best_play) noexcept nogil
    cdef void open_roll(self, State* state, int depth, Roll* roll, int hint) noexcept nogil
    cdef void advance(self, State* state, Roll* roll, int limit, int depth, double alpha, double beta) noexcept nogil
