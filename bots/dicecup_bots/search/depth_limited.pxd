from cpython.time cimport monotonic
from libc.math cimport INFINITY
from libc.stdlib cimport free
from dicecup_bots.evaluation.evaluator cimport Evaluator
from dicecup_protocol.games.rules cimport Rules, State, allocate

cdef enum:
    DEEPEST = 100
    MAX_PLIES = 120  # with both kinds of extension
    NO_PLAY = -1

cdef struct Candidate:
    int index  # among the plays of its roll
    bint is_singular
    double score

# Room for the plays of one roll. Each ply has a shelf for every outcome.
cdef struct Shelf:
    State* afters
    Candidate* candidates
    int outcome

cdef void bring_forward(Candidate* candidates, int count, int wanted) noexcept nogil
cdef void promote(Candidate* candidates, int rank, int place) noexcept nogil

cdef class DepthLimitedSearch:
    cdef Rules rules
    cdef Evaluator evaluator
    cdef int width, quiescence, singular
    cdef bint ordering
    cdef double bound
    cdef Shelf levels[MAX_PLIES]  # the first shelf of each ply; the others follow it in memory

    cdef double deadline
    cdef unsigned char[::1] halt
    cdef int ply, extensions_left, traced_plies
    cdef int path[2 * MAX_PLIES]
    cdef readonly dict trace
    cdef readonly long long nodes
    cdef readonly bint stopped, reached_horizon

    cdef void begin(self, str position, int outcome, int depth, double deadline, State* out) except *
    cdef double chance(self, State* state, int depth, double alpha, double beta) noexcept nogil
    cdef double play_value(self, Shelf* shelf, int rank, int depth, double alpha, double beta) noexcept nogil
    cdef void note(self, double value, double alpha, double beta) noexcept with gil
    cdef Shelf shelf(self, int outcome) noexcept nogil
    cdef int expand(self, State* state, int depth, Shelf* shelf, bint ordered) noexcept nogil
    cdef int decide(self, Shelf* shelf, int count, int depth, double alpha, double beta, double* value) noexcept nogil
