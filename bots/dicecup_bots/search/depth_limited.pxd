from cpython.time cimport monotonic
from libc.math cimport INFINITY
from libc.stdlib cimport free
from dicecup_bots.search.evaluator cimport Candidate, Evaluator, is_over, keeps_turn
from dicecup_protocol.games.kernel.kernel cimport Kernel, State, address_of, allocate

cdef enum:
    DEEPEST = 100
    MAX_PLIES = 120  # with both kinds of extension
    NO_PLAY = -1
    ASKED = 2  # in the halt byte

# Room for the plays of one roll. Each ply has a buffer for every outcome.
cdef struct PlayBuffer:
    State* afters
    Candidate* candidates
    int outcome, count
    int valued  # at the last move: how many of the first candidates have their value as their score
    int first_batch  # how many are likely to be enough

cdef void bring_forward(Candidate* candidates, int count, int wanted) noexcept nogil
cdef void promote(Candidate* candidates, int rank, int place) noexcept nogil

cdef class DepthLimitedSearch:
    cdef Kernel kernel
    cdef Evaluator evaluator
    cdef int width, quiescence, singular
    cdef bint ordering
    cdef double bound
    cdef PlayBuffer levels[MAX_PLIES]  # the first buffer of each ply; the others follow it in memory

    cdef double deadline, max_nodes, offer_nodes
    cdef object halt_memory
    cdef unsigned char* halt
    cdef int ply, extensions_left, traced_plies, offer_depth
    cdef bint can_offer
    cdef int path[2 * MAX_PLIES]
    cdef readonly dict trace
    cdef readonly object offer
    cdef readonly long long nodes
    cdef readonly bint stopped, was_asked, reached_horizon

    cdef void begin(self, str position, int outcome, int depth, double deadline, double max_nodes, State* out) except *
    cdef double chance(self, State* state, int depth, double alpha, double beta) noexcept nogil
    cdef double play_value(self, PlayBuffer* buffer, int rank, int depth, double alpha, double beta) noexcept nogil
    cdef double batched_value(self, PlayBuffer* buffer, int rank) noexcept nogil
    cdef bint must_stop(self) noexcept nogil
    cdef void offer_roll(self, PlayBuffer* buffer, int searched, double best) noexcept with gil
    cdef void record_trace(self, double value, double alpha, double beta) noexcept with gil
    cdef PlayBuffer buffer(self, int outcome) noexcept nogil
    cdef int expand(self, State* state, int depth, PlayBuffer* buffer, bint ordered) noexcept nogil
    cdef int decide(self, PlayBuffer* buffer, int count, int depth, double alpha, double beta, double* value) noexcept nogil
