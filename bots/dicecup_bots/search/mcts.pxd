cimport cython
from cpython.time cimport monotonic
from libc.math cimport INFINITY, frexp, sqrt
from libc.stdlib cimport free
from dicecup_bots.search.evaluator cimport Candidate, Evaluator, is_over, keeps_turn
from dicecup_bots.search.depth_limited cimport bring_forward
from dicecup_bots.search.randomness cimport outcome_of, random_below, random_outcome
from dicecup_protocol.games.kernel.kernel cimport Kernel, State, allocate

cdef enum:
    MAX_NODES = 1000000  # 32 MB; a full tree stops growing, and simulations go on from its leaves
    MAX_PATH = 1024
    NO_NODE = 0  # the root's place, since the root is nobody's child

cdef enum:
    RANDOM, HEAVY, EVALUATED

# The children of a roll are its plays, and the children of a play are the next player's rolls.
cdef struct Node:
    double total  # a play's points for its mover, over all visits
    double prior  # its static value
    int visits, first_child, next_sibling
    short index  # which play of its roll, or which outcome
    short children

cdef double logarithm(double number) noexcept nogil

@cython.final
cdef class Mcts:
    cdef Kernel kernel
    cdef Evaluator evaluator
    cdef int leaf, width
    cdef double exploration, priors, max_nodes
    cdef bint stopped
    cdef unsigned long long random_state
    cdef State* afters
    cdef Candidate* candidates
    cdef Node* tree
    cdef int size
    cdef readonly long long nodes, simulations
    cdef readonly int depth

    cdef bint take_node(self) noexcept nogil
    cdef void simulate(self, State* root, int outcome) noexcept nogil
    cdef double expand(self, int roll, int plays) noexcept nogil
    cdef int select(self, int roll, int plays) noexcept nogil
    cdef int next_outcome(self, int play) noexcept nogil
    cdef int roll_node(self, int play, int outcome) noexcept nogil
    cdef int add_child(self, int parent, int index) noexcept nogil
    cdef int playout(self, State* after) noexcept nogil
    cdef int most_promising(self, State* state, int plays) noexcept nogil
