from libc.math cimport sqrt
from dicecup_protocol.games.backgammon.board cimport BAR, HOME, OFF, Board, at_least, bit_count, highest_bit, turn_round

cdef enum:
    WINDOW = 12  # the points that a roll can reach without doubles

# What the network sees of one player, a byte for each slot. Points are numbered from that player's own side.
cdef struct SideInputs:
    unsigned char checkers[BAR]  # on points 1 to 24, and on the bar
    unsigned char borne_off
    unsigned char rearmost
    unsigned char rear_point  # the rearmost point that is made
    unsigned char front_anchor  # how far into the enemy's half its most advanced point there is; 0 for none
    unsigned char home_points
    unsigned char prime  # the longest row of made points
    unsigned char blots  # that the enemy has yet to pass
    unsigned char escapes  # rolls in 36 that its rearmost checker can play in full
    unsigned char containment  # the fewest such rolls from any point of the enemy's half, had it a checker there
    unsigned char shots  # rolls in 36 with which it would hit
    unsigned char double_shots  # with which it could choose between blots, or hit two
    unsigned char pips_hit  # a quarter of the pips that the enemy would lose, over all 36 rolls
    unsigned char spare_pips  # what it can play before it must give up its rear point or a home point
    unsigned char pips_to_pass  # what it must play to get past the enemy's rearmost checker

cdef struct Inputs:
    SideInputs sides[2]  # the player who has just moved, then the opponent
    unsigned char lead  # in the race, over the root of both players' pips; 128 is level
    unsigned char constant  # its row is the bias

# A bit for each point.
cdef struct Masks:
    unsigned int own, made, enemy, enemy_made

cdef unsigned char FULL_ROLLS[1 << WINDOW]

cdef bint describe(Board* board, Inputs* out) noexcept nogil
cdef bint has_contact(Board* board) noexcept nogil
cdef int describe_side(Board* board, SideInputs* out) noexcept nogil
cdef void count_shots(Masks* masks, int on_bar, SideInputs* out) noexcept nogil
cdef int full_rolls(unsigned int enemy_made, int point) noexcept nogil
cdef int exponent_of(float number) noexcept nogil
