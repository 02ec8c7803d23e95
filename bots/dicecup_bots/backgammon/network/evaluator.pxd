cimport cython
from libc.stdint cimport int16_t, int32_t, uint8_t
from libc.string cimport memcmp, memcpy, memset
from dicecup_bots.backgammon.bear_off cimport BearOffTable
from dicecup_bots.search.evaluator cimport Candidate, Evaluator
from dicecup_bots.backgammon.network.inputs cimport describe, has_contact
from dicecup_bots.backgammon.network.tactics cimport AllInputs, describe_tactics
from dicecup_protocol.games.backgammon.board cimport BAR, CELLS, HOME, Board, hash_of
from dicecup_protocol.games.backgammon.kernel cimport BackgammonKernel
from dicecup_protocol.games.kernel.kernel cimport State, address_of

cdef extern from "dicecup_bots/backgammon/network/vectors.h" nogil:
    enum: BATCH, LARGE_FIRST, PADDED_OUTPUTS
    ctypedef struct Layer:
        const int16_t* weights
        const int32_t* bias
    ctypedef struct Layers:
        bint is_large
        const int16_t* rows
        const int32_t* first_row
        Layer inner[2]
        const float* last
    ctypedef struct PrefilterLayers:
        const int16_t* rows
        const int16_t* output
    ctypedef struct Accumulator:
        int16_t sums[LARGE_FIRST]
    ctypedef struct Loops:
        void (*forward)(const Layers*, Accumulator*, const uint8_t*, int, float*) noexcept nogil
        int32_t (*prefilter)(const PrefilterLayers*, Accumulator*, const uint8_t*) noexcept nogil
    Loops choose_loops(int most_bits)
    void prefetch "__builtin_prefetch" (const void*)

cdef enum:
    WIN, WIN_GAMMON, WIN_BACKGAMMON, LOSE_GAMMON, LOSE_BACKGAMMON, OUTPUTS

# A gammon counts as a win too, and a backgammon as both.
cdef struct Chances:
    float of[OUTPUTS]

cdef inline void add_reversed(Chances* total, Chances* theirs, float weight) noexcept nogil:
    total.of[WIN] += weight * (1 - theirs.of[WIN])
    total.of[WIN_GAMMON] += weight * theirs.of[LOSE_GAMMON]
    total.of[WIN_BACKGAMMON] += weight * theirs.of[LOSE_BACKGAMMON]
    total.of[LOSE_GAMMON] += weight * theirs.of[WIN_GAMMON]
    total.of[LOSE_BACKGAMMON] += weight * theirs.of[WIN_BACKGAMMON]

cdef enum:
    CACHE_BITS = 16

cdef struct Remembered:
    signed char cell[CELLS]
    Chances chances
    bint is_sure
    char rest_of_cache_line[12]

cdef void* memory_of(object array) except NULL

@cython.final
cdef class NetEvaluator(Evaluator):
    cdef object tables, cache_memory
    cdef BearOffTable bear_off
    cdef Loops loops
    cdef Remembered* cache
    cdef Layers layers[2]
    cdef PrefilterLayers prefilter_layers
    cdef Accumulator accumulators[2]
    cdef Accumulator prefilter_accumulator

    cdef State* afters[BATCH]
    cdef AllInputs inputs[BATCH]
    cdef float outputs[BATCH][PADDED_OUTPUTS]
    cdef int queued, phase

    cdef Remembered* place_of(self, State* after) noexcept nogil
    cdef void queue(self, State* after) noexcept nogil
    cdef void work_out(self) noexcept nogil
    cdef Chances* remember(self, State* after, bint is_sure) noexcept nogil
    cdef void mend(self, AllInputs* inputs, float* raw, Chances* out) noexcept nogil
    cdef bint chances(self, State* after, Chances* out) noexcept nogil
    cdef double gain(self, int side, double wins, double gammons, double backgammons) noexcept nogil
    cdef double points(self, Chances* chances) noexcept nogil
    cdef int prefilter(self, State* after) noexcept nogil
