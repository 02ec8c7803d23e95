from dicecup_protocol.games.backgammon.board cimport MAX_STEPS, Board, highest_bit, step_source, step_target
from dicecup_protocol.games.backgammon.text cimport Text, append, finish

# One checker's way through a play.
cdef struct Journey:
    int start, end
    unsigned int hits  # a bit for each point on which it hit

cdef tuple POINT_NAMES

cdef str write_play(Board* before, Board* after)
cdef int trace_journeys(Board* before, Board* after, Journey* out) noexcept
cdef void write_journey(Journey* journey, int repeats, Text* out) except *
cdef void write_point(int point, Text* out) except *
cdef bint same_way(Journey* first, Journey* second) noexcept
