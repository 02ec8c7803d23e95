from cpython.time cimport monotonic
from libc.math cimport INFINITY
from libc.stdlib cimport free
from dicecup_bots.evaluation.evaluator cimport Evaluator
from dicecup_protocol.games.rules cimport Rules, State, allocate

cdef enum:
    DEEPEST = 100

cdef struct Candidate:
    int index  # among the plays of its roll
    double score

# Room for the plays of one roll. Each depth has a shelf for every outcome.
cdef struct Shelf:
    State* afters
    Candidate* candidates

cdef void bring_forward(Candidate* candidates, int count, int wanted) noexcept nogil

cdef class DepthLimitedSearch:
    cdef Rules rules
    cdef Evaluator evaluator
    cdef int width
    cdef Shelf levels[DEEPEST + 1]  # the first shelf of each depth; the others follow it in memory

    cdef double deadline
    cdef readonly long long nodes
    cdef readonly bint stopped, reached_horizon

    cdef void begin(self, str position, int outcome, int depth, double deadline, State* out) except *
    cdef double chance(self, State* state, int depth, double alpha, double beta) noexcept nogil
    cdef double play_value(self, State* after, int depth, double alpha, double beta) noexcept nogil
    cdef Shelf shelf(self, int depth, int number) noexcept nogil
    cdef int expand(self, State* state, int outcome, int depth, Shelf shelf, bint ordered) noexcept nogil
    cdef int decide(self, State* state, int outcome, int depth, bint ordered, double* value) noexcept nogil
