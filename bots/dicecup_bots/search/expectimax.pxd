cimport cython
from dicecup_bots.search.depth_limited cimport DepthLimitedSearch
from dicecup_protocol.games.kernel.kernel cimport State

@cython.final
cdef class Expectimax(DepthLimitedSearch):
    pass
