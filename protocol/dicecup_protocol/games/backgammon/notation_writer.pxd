from dicecup_protocol.games.backgammon.board cimport MAX_STEPS, Board, step_source, step_target

# One checker's way through a play.
cdef struct Journey:
    int start, end
    unsigned int hits  # a bit for each point on which it hit

cdef tuple POINT_NAMES

cdef str write_play(Board* before, Board* after)
cdef int trace_journeys(Board* before, Board* after, Journey* out) noexcept
cdef str write_journey(Journey* journey, int repeats)
cdef bint same_way(Journey* first, Journey* second) noexcept
