cimport cython

cdef enum:
    LEVELS = 7  # the cube as it is, and up to six doublings
    KINDS = 3  # a plain win, a gammon and a backgammon
    CENTRE = 2  # as an owner, beside sides 0 and 1
    OWNERS = 3
    STATES = 21  # a state of the cube is OWNERS * level + owner

# What a position's chances come to, for each side and each level of the cube.
cdef struct Prospects:
    double chance[2]
    double mean_win[2][LEVELS]
    double take_point[2][LEVELS]

@cython.final
cdef class CubeModel:
    cdef double won[2][LEVELS][KINDS]
    cdef bint is_alive[2][LEVELS]
    cdef bint jacoby
    cdef int first_state

    cdef int doubled(self, int state, int side) noexcept nogil
    cdef double turn_value(self, int state, int side, double* rolling) noexcept nogil
    cdef double cubeless(self, float* chances, int side) noexcept nogil
    cdef void weigh(self, float* chances, int side, Prospects* out) noexcept nogil
    cdef double rolling(self, Prospects* prospects, int state, int side, double efficiency) noexcept nogil
