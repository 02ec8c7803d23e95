cimport cython
from cpython.time cimport monotonic
from libc.math cimport INFINITY, log, sqrt
from libc.stdlib cimport free
from dicecup_bots.search.randomness cimport random_below, random_outcome
from dicecup_protocol.games.rules cimport Rules, State, allocate

cdef enum:
    MAX_NODES = 1000000  # 24 MB; a full tree stops growing, and simulations go on from its leaves
    MAX_PATH = 1024
    NO_NODE = 0  # the root's place, since the root is nobody's child

# The children of a roll are its plays, and the children of a play are the opponent's rolls.
cdef struct Node:
    double total  # a play's points for its mover, over all visits
    int visits, first_child, next_sibling
    short index  # which play of its roll, or which outcome
    short children

@cython.final
cdef class Mcts:
    cdef Rules rules
    cdef double exploration
    cdef unsigned long long random_state
    cdef State* afters
    cdef Node* tree
    cdef int size
    cdef readonly long long nodes, simulations
    cdef readonly int depth

    cdef void simulate(self, State* root, int outcome) noexcept nogil
    cdef int select(self, int roll, int plays) noexcept nogil
    cdef int roll_node(self, int play, int outcome) noexcept nogil
    cdef int add_child(self, int parent, int index) noexcept nogil
    cdef int playout(self, State* after) noexcept nogil
