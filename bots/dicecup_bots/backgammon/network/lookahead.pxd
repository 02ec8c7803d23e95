from cpython.time cimport monotonic
from libc.math cimport INFINITY
from libc.stdlib cimport free
from libc.string cimport memset
from dicecup_bots.backgammon.network.evaluator cimport Chances, NetEvaluator, add_reversed
from dicecup_bots.backgammon.network.inputs cimport has_contact
from dicecup_bots.search.depth_limited cimport Candidate, bring_forward
from dicecup_protocol.games.backgammon.board cimport OFF, THEIR_OFF, Board
from dicecup_protocol.games.kernel.kernel cimport Kernel, State, allocate

# How many plays pass the prefilter: this many, and one more for each PLAYS_A_PLACE that there are.
cdef enum:
    KEPT_IN_CONTACT = 3
    KEPT_IN_RACE = 6
    PLAYS_A_PLACE = 16
    # With this many checkers of a side off, one pip can decide a gammon, and the prefilter is too rough to see that.
    ENDING_FROM = 7

# A sampled search plays its last move in one of so many lines, and spends some of the saving on more places.
cdef enum:
    LINES_A_SAMPLE = 7
    MORE_PLACES_IF_SAMPLED = 2

cdef class Lookahead:
    cdef Kernel kernel
    cdef NetEvaluator net
    cdef State* afters
    cdef Candidate* candidates
    cdef bint prefilters_endings
    cdef bint is_sampled
    cdef bint is_wide
    cdef Board* root
    cdef int line
    cdef double deadline
    cdef double max_nodes
    cdef readonly long long nodes
    cdef readonly bint stopped

    cdef int prepare_plays(self, str position, int outcome) except -1
    cdef double merit(self, Chances* chances) noexcept nogil
    cdef int places(self, Board* board, int plays) noexcept nogil
    cdef int enter(self, int outcome) noexcept nogil
    cdef int weight_of_line(self, int depth) noexcept nogil
    cdef bint must_stop(self) noexcept nogil
    cdef bint reply(self, State* state, int outcome, State* chosen, Chances* out) noexcept nogil
    cdef void add_roll(self, State* state, int outcome, int depth, float share, Chances* total) noexcept nogil
    cdef void expect(self, State* after, int depth, Chances* out) noexcept nogil
