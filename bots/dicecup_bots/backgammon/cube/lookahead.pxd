cimport cython
from libc.string cimport memset
from dicecup_bots.backgammon.cube.model cimport STATES, CubeModel, Prospects
from dicecup_bots.backgammon.network.evaluator cimport Chances, NetEvaluator
from dicecup_bots.backgammon.network.inputs cimport has_contact
from dicecup_bots.backgammon.network.lookahead cimport Lookahead
from dicecup_protocol.games.backgammon.board cimport CHECKERS, OFF, THEIR_OFF, Board
from dicecup_protocol.games.kernel.kernel cimport State

# The classes of position, each with its own efficiency of the cube. The last four go by the checkers that are left.
cdef enum:
    CONTACT, LATE_CONTACT, RACE, BEAR_OFF, FOUR_ROLLS, TWO_ROLLS, LAST_ROLL, CLASSES

cdef int class_of(Board* board) noexcept nogil
cdef void subtract(double* total, double* values, unsigned int states, double share) noexcept nogil

@cython.final
cdef class CubefulLookahead(Lookahead):
    cdef CubeModel model
    cdef object stakes
    cdef double efficiencies[CLASSES]
    cdef int mover

    cdef unsigned int with_doubles(self, unsigned int states, int side) noexcept nogil
    cdef void turn(self, State* after, Chances* chances, int side, int depth, unsigned int states, double* out) noexcept nogil
    cdef void leaf(self, State* after, Chances* chances, int side, unsigned int states, double* out) noexcept nogil
    cdef void add_play(self, State* state, int outcome, int side, int depth, unsigned int states, double share, double* total) noexcept nogil
