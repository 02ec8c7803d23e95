cimport cython
from libc.math cimport sqrt
from dicecup_bots.search.evaluator cimport Evaluator
from dicecup_protocol.games.backgammon.board cimport BAR, HOME, OFF, Board, bit_count, highest_bit, turn_round
from dicecup_protocol.games.backgammon.kernel cimport BackgammonKernel
from dicecup_protocol.games.kernel.kernel cimport State

cdef enum:
    CONTACT = 0
    RACE = 1
    FEATURES = 18  # the fields of Side

# One player's features. Points are numbered from that player's own side.
cdef struct Side:
    double tempo  # always 1: its weight is the worth of the roll
    double pips
    double pip_share  # pips over the square root of both players' pips, which is how a race's luck grows
    double borne_off
    double on_bar
    double back_checkers  # in the enemy's home or on the bar
    double outside_home
    double buried  # on the two lowest points
    double stacked  # beyond the third checker of a point
    double home_points
    double outfield_points
    double anchors
    double prime  # the longest row of made points
    double blocking  # points made within a die's reach of the enemy's rearmost checker
    double shut_out  # with the enemy on the bar, the rolls in 36 that fail to enter
    double blots
    double direct_shots  # faces of a die that would hit a blot
    double pips_at_risk  # what the blots under a direct shot would lose

cdef struct Features:
    Side sides[2]  # the player who has just moved, then the opponent
    int phase
    double most_won, most_lost

cdef bint measure(Board* board, Side* out) noexcept nogil
cdef unsigned int span(int low, int high) noexcept nogil

@cython.final
cdef class LinearEvaluator(Evaluator):
    cdef double weights[2][2 * FEATURES]

    cdef void extract(self, State* after, Features* out) noexcept nogil
    cdef double stake(self, Side* loser, int phase) noexcept nogil
