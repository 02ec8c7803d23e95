from dicecup_protocol.games.backgammon.board cimport BAR, MAX_STEPS, Board, highest_bit, step_source, step_target
from dicecup_protocol.games.backgammon.text cimport Text, append, append_all

# One checker's way through a play.
cdef struct Journey:
    int start, end
    unsigned int hits  # a bit for each point on which it hit

cdef void write_play(Board* before, Board* after, Text* out) noexcept
cdef int trace_journeys(Board* before, Board* after, Journey* out) noexcept
cdef void write_journey(Journey* journey, int repeats, Text* out) noexcept
cdef void write_point(int point, Text* out) noexcept
cdef bint same_way(Journey* first, Journey* second) noexcept
