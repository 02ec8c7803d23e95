cimport cython
from libc.math cimport INFINITY
from libc.string cimport memset
from dicecup_bots.backgammon.network.evaluator cimport OUTPUTS, Chances, NetEvaluator, add_reversed
from dicecup_bots.backgammon.network.inputs cimport Inputs, describe
from dicecup_bots.backgammon.network.lookahead cimport Lookahead
from dicecup_bots.search.randomness cimport random_below, random_outcome
from dicecup_protocol.games.backgammon.board cimport Board
from dicecup_protocol.games.kernel.kernel cimport Kernel, State

cdef enum:
    MAX_TURNS = 300  # an untrained network can go on for ever
    EXPLORING_PERCENT = 20

# The layout of `SAMPLE`.
cdef struct Sample:
    Inputs inputs
    Chances target
    int has_contact

cdef struct Step:
    Chances own  # what the network says now
    bint explored  # the play that led here was not the network's best

@cython.final
cdef class SelfPlay:
    cdef Kernel kernel
    cdef NetEvaluator net
    cdef Lookahead lookahead
    cdef bint all_rolls
    cdef unsigned long long random_state
    cdef State start
    cdef Step steps[MAX_TURNS]

    cdef int play_game(self, Sample* samples) noexcept nogil
    cdef bint move(self, State* state, State* chosen, Chances* best, Step* step) noexcept nogil
    cdef void pass_back(self, Sample* samples, int count) noexcept nogil
