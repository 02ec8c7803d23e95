cimport cython
from dicecup_bots.backgammon.network.evaluator cimport OUTPUTS, Chances, NetEvaluator, add_reversed
from dicecup_bots.backgammon.network.inputs cimport describe
from dicecup_bots.backgammon.network.lookahead cimport Lookahead
from dicecup_bots.backgammon.network.tactics cimport AllInputs, describe_tactics
from dicecup_bots.backgammon.training.self_play cimport MAX_TURNS
from dicecup_bots.search.depth_limited cimport bring_forward
from dicecup_bots.search.randomness cimport random_below, random_outcome
from dicecup_protocol.games.backgammon.board cimport Board
from dicecup_protocol.games.kernel.kernel cimport Kernel, State

cdef enum:
    MOST_SIBLINGS = 4
    FAR_RIVALS_PERCENT = 12  # of forks; the network must go on knowing bad plays too
    PREFILTERED_RIVALS_PERCENT = 20  # and the prefilter must learn of the plays that it overrates
    STRAYING_PERCENT = 10

# The layout of `SIBLING_SAMPLE`.
cdef struct SiblingSample:
    AllInputs inputs
    Chances target
    int has_contact, siblings

cdef struct SearchedTurn:
    int first, count  # its samples
    bint is_fork
    int best, played  # lines; the best is by the search at a fork
    Chances estimates[MOST_SIBLINGS]  # by the network alone; at a fork, only of its favourite

@cython.final
cdef class SearchedPlay:
    cdef Kernel kernel
    cdef NetEvaluator net
    cdef Lookahead lookahead
    cdef unsigned long long random_state
    cdef State start
    cdef State siblings[MOST_SIBLINGS]
    cdef SearchedTurn turns[MAX_TURNS]

    cdef int play_game(self, SiblingSample* samples) noexcept nogil
    cdef int pick_siblings(self, State* state) noexcept nogil
    cdef bint answer(self, SearchedTurn* fork, SearchedTurn* turn) noexcept nogil
    cdef void search(self, SiblingSample* samples, SearchedTurn* turn) noexcept nogil
    cdef void choose_line(self, SiblingSample* samples, SearchedTurn* turn) noexcept nogil
    cdef void pass_back(self, SiblingSample* samples, int turns) noexcept nogil
