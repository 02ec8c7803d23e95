from cpython.time cimport monotonic
from libc.math cimport INFINITY
from libc.stdlib cimport free
from libc.string cimport memset
from dicecup_bots.backgammon.network.evaluator cimport Chances, NetEvaluator, add_reversed
from dicecup_bots.backgammon.network.inputs cimport has_contact
from dicecup_bots.search.depth_limited cimport Candidate, bring_forward
from dicecup_protocol.games.backgammon.board cimport Board
from dicecup_protocol.games.kernel.kernel cimport Kernel, State, allocate

# How many plays pass the prefilter: this many, and one more for each PLAYS_A_PLACE that there are.
cdef enum:
    KEPT_IN_CONTACT = 3
    KEPT_IN_RACE = 6
    PLAYS_A_PLACE = 16

cdef class Lookahead:
    cdef Kernel kernel
    cdef NetEvaluator net
    cdef State* afters
    cdef Candidate* candidates
    cdef double deadline
    cdef double max_nodes
    cdef readonly long long nodes
    cdef readonly bint stopped

    cdef double merit(self, Chances* chances) noexcept nogil
    cdef bint must_stop(self) noexcept nogil
    cdef bint reply(self, State* state, int outcome, State* chosen, Chances* out) noexcept nogil
    cdef void add_roll(self, State* state, int outcome, int depth, float share, Chances* total) noexcept nogil
    cdef void expect(self, State* after, int depth, Chances* out) noexcept nogil
