from libc.string cimport memset
from dicecup_bots.backgammon.network.inputs cimport Inputs
from dicecup_protocol.games.backgammon.board cimport BAR, HOME, Board, at_least, bit_count, highest_bit, turn_round

ctypedef unsigned long long Rolls  # a set, with a bit for each of the 36

cdef enum:
    ALL_DICE = 63  # a set of dice has bit 0 for the 1, and so on
    FIRST_TO_MAKE = 2
    POINTS_TO_MAKE = 8

# What one player could do if it were on roll. Each slot goes from 0 to 36, and all but the last three count rolls.
cdef struct RollCounts:
    unsigned char blocking  # that make one of the points from 3 to 7
    unsigned char pointing  # that make a point on a blot
    unsigned char covering  # that cover a blot which the enemy has yet to pass, at home or on the bar point
    unsigned char home_hits
    unsigned char anchoring  # that make one of the points from 18 to 21
    unsigned char good  # that hit, block, cover or anchor; it is low where good numbers are duplicated
    unsigned char safe  # that can be played without a new blot
    unsigned char dancing  # that leave a checker on the bar
    unsigned char joining  # that bring the rearmost checker to a made point
    unsigned char awkward_dice  # six for each die that no builder can play without going deep
    unsigned char home_blots  # nine each
    unsigned char blockade  # six for each made point within a die of the enemy's rearmost checker

cdef struct RollsByPoint:
    unsigned char hitting[BAR - 1]  # a blot on each point
    unsigned char making[POINTS_TO_MAKE]

# The player who has just moved comes first.
cdef struct Tactics:
    RollCounts counts[2]
    RollsByPoint by_point[2]

cdef struct AllInputs:
    Inputs plain
    Tactics tactics

cdef struct Forces:
    # A bit for each point.
    unsigned int own, made, blots, enemy_blots, free
    unsigned int ahead  # that the enemy has yet to pass
    unsigned int spares  # where a checker can leave without giving up a point
    unsigned int builders  # those, and the points far from home
    unsigned int pairs  # where two checkers can leave together
    int on_bar
    unsigned int entering  # the dice that enter; all of them, if nothing is on the bar

# By a set of dice, or of distances.
cdef Rolls FIRST_DIE_IN[ALL_DICE + 1]
cdef Rolls SECOND_DIE_IN[ALL_DICE + 1]
cdef Rolls SUM_IN[2][ALL_DICE + 1]  # distances 1 to 6, and 7 to 12
cdef Rolls DOUBLES

cdef void describe_tactics(Board* board, Tactics* out) noexcept nogil
cdef void find_forces(Board* board, Forces* out) noexcept nogil
cdef void count_rolls(Board* board, RollCounts* counts, RollsByPoint* by_point) noexcept nogil
cdef Rolls safe_rolls(Forces* forces) noexcept nogil
cdef Rolls reaching(Forces* forces, unsigned int movers, int point) noexcept nogil
cdef Rolls making(Forces* forces, int point) noexcept nogil
cdef Rolls with_dice(unsigned int one, unsigned int other) noexcept nogil
cdef Rolls with_sum(unsigned int distances) noexcept nogil
