/* What is done to all of a board's 32 bytes at once. board.pxd has their layout. */
#ifndef DICECUP_CELLS_H
#define DICECUP_CELLS_H

#include <stdint.h>
#include <string.h>
#ifdef __SSE4_2__
#include <immintrin.h>
#endif

/* A bit for each cell, bars included, that holds at least this number. */
static inline uint32_t at_least(const void *board, int checkers) {
    uint32_t mask = 0;
#ifdef __SSE4_2__
    for (int half = 0; half < 2; half++) {
        __m128i cells = _mm_loadu_si128((const __m128i *)board + half);
        mask |= (uint32_t)_mm_movemask_epi8(_mm_cmpgt_epi8(cells, _mm_set1_epi8(checkers - 1))) << 16 * half;
    }
#else
    const uint64_t ones = 0x0101010101010101, gather = 0x0102040810204080; /* moves each byte's lowest bit to the top */
    for (int start = 0; start < 32; start += 8) {
        uint64_t cells;
        memcpy(&cells, (const char *)board + start, 8);
        uint64_t raised = ((cells & 127 * ones) ^ 64 * ones) + (64 - checkers) * ones; /* 128 + cell - checkers */
        mask |= ((raised >> 7 & ones) * gather >> 56) << start;
    }
#endif
    return mask & ((1 << 26) - 1);
}

/* Moves a checker between two cells, and writes `step` in `steps_cell`. A read of a whole board that follows writes of
 * single bytes would have to wait for them. */
static inline void take_step(const void *board, int source, int target, int steps_cell, int step, void *out) {
    typedef int8_t Cells __attribute__((vector_size(16), aligned(1)));
    const int8_t hit = target < 26 && ((const int8_t *)board)[target] < 0;
    for (int half = 0; half < 2; half++) {
        const Cells cell = (Cells){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + (int8_t)(16 * half);
        const Cells noted = cell == (int8_t)steps_cell;
        Cells cells = (((const Cells *)board)[half] & ~noted) | (noted & (int8_t)step);
        ((Cells *)out)[half] = cells + (cell == (int8_t)source) + ((cell == (int8_t)target) & (int8_t)(1 + hit)) - ((cell == 0) & hit);
    }
}

/* Of its cells. The highest bits are the best mixed. */
static inline uint64_t hash_of(const void *board) {
    uint64_t words[4];
    memcpy(words, board, sizeof words);
    uint64_t mixed = words[0] * 0x9E3779B97F4A7C15 + words[1] * 0xBF58476D1CE4E5B9 + words[2] * 0x94D049BB133111EB;
    return ((mixed ^ mixed >> 32) + (uint32_t)words[3]) * 0x9E3779B97F4A7C15;
}

/* As the other player sees it, with no steps. */
static inline void turn_round(const void *board, void *out) {
#ifdef __SSE4_2__
    const __m128i low = _mm_loadu_si128(board), high = _mm_loadu_si128((const __m128i *)board + 1), zero = {0};
    const __m128i backwards = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    const __m128i rest = _mm_setr_epi8(9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 11, 10, -1, -1, -1, -1);
    _mm_storeu_si128(out, _mm_sub_epi8(zero, _mm_shuffle_epi8(_mm_alignr_epi8(high, low, 10), backwards)));
    _mm_storeu_si128((__m128i *)out + 1, _mm_sub_epi8(zero, _mm_shuffle_epi8(_mm_blend_epi16(low, high, 0x20), rest)));
#else
    const int8_t *cells = board;
    int8_t turned[32] = {[26] = -cells[27], [27] = -cells[26]};
    for (int cell = 0; cell < 26; cell++) turned[cell] = -cells[25 - cell];
    memcpy(out, turned, sizeof turned);
#endif
}

#endif
