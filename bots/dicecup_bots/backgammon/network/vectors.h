/* The network's vector loops, compiled once for each instruction set and chosen at run time.
 *
 * The wide layers are integers, so a sum does not depend on the order of its terms: not on the instruction set, and
 * not on the positions that an incremental update came through. The few float sums have one fixed order.
 */
#ifndef DICECUP_VECTORS_H
#define DICECUP_VECTORS_H

#include <stdint.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

/* The slots and the hidden layers of a small network, and of a large one. */
enum { SMALL_SLOTS = 80, SMALL_FIRST = 256, SMALL_SECOND = 32 };
enum { LARGE_SLOTS = 168, LARGE_FIRST = 384, LARGE_SECOND = 96, LARGE_THIRD = 48 };
enum { PADDED_OUTPUTS = 8, WEIGHT_BITS = 12 };
enum { PREFILTER_SLOTS = 32, PREFILTER_VALUES = 32, PREFILTER_WIDE = 64 };

typedef struct {
    const int16_t *weights; /* a row for each unit of the layer before */
    const int32_t *bias;
} Layer;

typedef struct {
    int is_large;
    const int16_t *rows;      /* the first layer: a row for each value of each slot */
    const int32_t *first_row; /* by slot */
    Layer inner[2];
    const float *last;        /* a row of PADDED_OUTPUTS for each unit of the layer before, and then the bias */
} Layers;

typedef struct {
    const int16_t *rows; /* a row of PREFILTER_WIDE for each value of each slot */
    const int16_t *output;
} PrefilterLayers;

/* A first layer's sums, and the slots that they are for. */
typedef struct {
    int16_t sums[LARGE_FIRST];
    uint8_t slots[LARGE_SLOTS];
} Accumulator;

typedef float Outputs __attribute__((vector_size(4 * PADDED_OUTPUTS), aligned(4)));

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* A bit for each of eight slots that differs. */
ALWAYS_INLINE uint64_t differences(const uint8_t *old, const uint8_t *new) {
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
    uint64_t before, after;
    memcpy(&before, old, 8);
    memcpy(&after, new, 8);
    uint64_t changed = before ^ after;
    return ((((changed & low_bits) + low_bits) | changed) & ~low_bits) * 0x0002040810204081 >> 56;
}

ALWAYS_INLINE void swap_row(int16_t *restrict sums, const int16_t *out, const int16_t *in, int width) {
    for (int unit = 0; unit < width; unit++) sums[unit] += in[unit] - out[unit];
}

/* 1 / (1 + e^-x). The C library's expf may round differently from one machine to the next, and plain arithmetic cannot. */
ALWAYS_INLINE void logistic(Outputs *values) {
    typedef int32_t Words __attribute__((vector_size(sizeof(Outputs))));
    const Outputs zero = {0};
    const float whole_numbers = 12582912; /* 1.5 * 2^23: a sum with it is rounded, and has the number in its low bits */
    Outputs x = -*values;
    Words is_far = (x > 80) | (x < -80), limit = ((Words)x & INT32_MIN) | (Words)(zero + 80);
    x = (Outputs)((is_far & limit) | (~is_far & (Words)x));

    /* e^x = 2^n * e^rest, where the rest is small enough for a short series. */
    Outputs rounded = x * 1.44269504f + whole_numbers, n = rounded - whole_numbers;
    Outputs rest = x - n * 0.693359375f + n * 2.12194440e-4f, square = rest * rest;
    Outputs high = (1.f / 24 + rest * (1.f / 120)) + square * (1.f / 720 + rest * (1.f / 5040));
    Outputs series = (1 + rest) + square * ((0.5f + rest * (1.f / 6)) + square * high);
    *values = 1 / (1 + series * (Outputs)((((Words)rounded + 127) & 255) << 23));
}

/* Brings the first layer's sums from the slots that it saw last to these. */
ALWAYS_INLINE void first_layer(const Layers *layers, Accumulator *state, const uint8_t *slots, int count, int width,
                               int16_t *restrict sums) {
    memcpy(sums, state->sums, width * sizeof *sums);
    for (int start = 0; start < count; start += 64) {
        uint64_t changed = 0;
        for (int at = start; at < start + 64 && at < count; at += 8)
            changed |= differences(state->slots + at, slots + at) << (at - start);
        for (; changed; changed &= changed - 1) {
            int slot = start + __builtin_ctzll(changed);
            const int16_t *rows = layers->rows + width * layers->first_row[slot];
            swap_row(sums, rows + width * state->slots[slot], rows + width * slots[slot], width);
        }
    }
    memcpy(state->sums, sums, width * sizeof *sums);
    memcpy(state->slots, slots, count);
}

/* A layer's sums, from those of the layer before. Most of those are negative, and the ReLU lets them be passed over. */
typedef void InnerLayer(const Layer *layer, const int16_t *before, int sources, int width, int32_t *sums);

ALWAYS_INLINE void inner_layer_portable(const Layer *layer, const int16_t *before, int sources, int width,
                                        int32_t *restrict sums) {
    int active[LARGE_FIRST], count = 0;
    for (int source = 0; source < sources; source++) active[count] = source, count += before[source] > 0;
    memcpy(sums, layer->bias, width * sizeof *sums);
    for (int at = 0; at < count; at++)
        for (int unit = 0; unit < width; unit++) sums[unit] += before[active[at]] * layer->weights[width * active[at] + unit];
}

#ifdef __x86_64__
/* Two sources at a time, since one instruction multiplies and adds a pair. No compiler finds that by itself. */
__attribute__((target("avx2")))
ALWAYS_INLINE void inner_layer_avx2(const Layer *layer, const int16_t *before, int sources, int width, int32_t *sums) {
    const __m256i zero = _mm256_setzero_si256();
    int active[LARGE_FIRST + 1], count = 0;
    int16_t values[LARGE_FIRST + 1];
    for (int start = 0; start < sources; start += 64) {
        uint64_t positive = 0;
        for (int at = start; at < start + 64 && at < sources; at += 32) {
            const __m256i *from = (const __m256i *)(before + at);
            __m256i bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(from[0], from[1]), 0xd8);
            positive |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(bytes, zero)) << (at - start);
        }
        for (; positive; positive &= positive - 1) {
            int source = start + __builtin_ctzll(positive);
            active[count] = width * source, values[count++] = before[source];
        }
    }
    active[count] = values[count] = 0; /* a partner for an odd one */

    __m256i low[LARGE_SECOND / 16] = {0}, high[LARGE_SECOND / 16] = {0};
    for (int at = 0; at < count; at += 2) {
        int32_t both;
        memcpy(&both, values + at, sizeof both);
        const __m256i pair = _mm256_set1_epi32(both), *one = (const __m256i *)(layer->weights + active[at]),
                      *other = (const __m256i *)(layer->weights + active[at + 1]);
        for (int part = 0; part < width / 16; part++) {
            low[part] = _mm256_add_epi32(low[part], _mm256_madd_epi16(pair, _mm256_unpacklo_epi16(one[part], other[part])));
            high[part] = _mm256_add_epi32(high[part], _mm256_madd_epi16(pair, _mm256_unpackhi_epi16(one[part], other[part])));
        }
    }
    for (int part = 0; part < width / 16; part++) { /* unpacking works within each half of a vector */
        _mm256_storeu_si256((__m256i *)sums + 2 * part, _mm256_permute2x128_si256(low[part], high[part], 0x20));
        _mm256_storeu_si256((__m256i *)sums + 2 * part + 1, _mm256_permute2x128_si256(low[part], high[part], 0x31));
    }
    for (int unit = 0; unit < width; unit++) sums[unit] += layer->bias[unit];
}
#endif

ALWAYS_INLINE void last_layer(const float *weights, const int32_t *before, int sources, float *chances) {
    float active[LARGE_THIRD];
    for (int source = 0; source < sources; source++) active[source] = before[source] > 0 ? before[source] : 0;
    const Outputs *rows = (const Outputs *)weights;
    Outputs even = rows[sources], odd = {0};
    for (int source = 0; source < sources; source += 2) {
        even += active[source] * rows[source];
        odd += active[source + 1] * rows[source + 1];
    }
    even += odd;
    logistic(&even);
    memcpy(chances, &even, sizeof even);
}

ALWAYS_INLINE void forward_body(const Layers *layers, Accumulator *state, const uint8_t *slots, float *chances,
                                InnerLayer inner_layer) {
    int16_t hidden[LARGE_FIRST] __attribute__((aligned(64)));
    int32_t sums[LARGE_SECOND];
    if (!layers->is_large) {
        first_layer(layers, state, slots, SMALL_SLOTS, SMALL_FIRST, hidden);
        inner_layer(layers->inner, hidden, SMALL_FIRST, SMALL_SECOND, sums);
        last_layer(layers->last, sums, SMALL_SECOND, chances);
        return;
    }
    first_layer(layers, state, slots, LARGE_SLOTS, LARGE_FIRST, hidden);
    inner_layer(layers->inner, hidden, LARGE_FIRST, LARGE_SECOND, sums);
    for (int unit = 0; unit < LARGE_SECOND; unit++) { /* rounded to the first layer's scale */
        int32_t sum = (sums[unit] + (1 << (WEIGHT_BITS - 1))) >> WEIGHT_BITS;
        hidden[unit] = sum < 0 ? 0 : sum > INT16_MAX ? INT16_MAX : sum;
    }
    inner_layer(layers->inner + 1, hidden, LARGE_SECOND, LARGE_THIRD, sums);
    last_layer(layers->last, sums, LARGE_THIRD, chances);
}

/* The prefilter's slots are the bytes of a board, whose last four say how it was reached and are passed over. */
ALWAYS_INLINE int32_t prefilter_body(const PrefilterLayers *layers, Accumulator *state, const uint8_t *slots) {
    int16_t sums[PREFILTER_WIDE] __attribute__((aligned(64)));
    memcpy(sums, state->sums, sizeof sums);
    uint64_t changed = 0;
    for (int at = 0; at < PREFILTER_SLOTS; at += 8) changed |= differences(state->slots + at, slots + at) << at;
    for (changed &= (1 << (PREFILTER_SLOTS - 4)) - 1; changed; changed &= changed - 1) {
        int slot = __builtin_ctzll(changed);
        const int16_t *rows = layers->rows + PREFILTER_WIDE * PREFILTER_VALUES * slot;
        swap_row(sums, rows + PREFILTER_WIDE * (state->slots[slot] % PREFILTER_VALUES),
                 rows + PREFILTER_WIDE * (slots[slot] % PREFILTER_VALUES), PREFILTER_WIDE);
    }
    memcpy(state->sums, sums, sizeof sums);
    memcpy(state->slots, slots, PREFILTER_SLOTS);
    int32_t score = 0;
    for (int unit = 0; unit < PREFILTER_WIDE; unit++) score += (int16_t)(sums[unit] > 0 ? sums[unit] : 0) * layers->output[unit];
    return score;
}

typedef struct {
    void (*forward)(const Layers *, Accumulator *, const uint8_t *, float *);
    int32_t (*prefilter)(const PrefilterLayers *, Accumulator *, const uint8_t *);
} Loops;

#define DEFINE_LOOPS(name, attributes)                                                                        \
    attributes static void forward_##name(const Layers *layers, Accumulator *state, const uint8_t *slots,     \
                                          float *chances) {                                                   \
        forward_body(layers, state, slots, chances, inner_layer_##name);                                      \
    }                                                                                                         \
    attributes static int32_t prefilter_##name(const PrefilterLayers *layers, Accumulator *state, const uint8_t *slots) { \
        return prefilter_body(layers, state, slots);                                                              \
    }                                                                                                         \
    static const Loops name = {forward_##name, prefilter_##name};

DEFINE_LOOPS(portable, )
#ifdef __x86_64__
DEFINE_LOOPS(avx2, __attribute__((target("avx2"))))
#endif

/* The widest that this processor has, up to vectors of `most_bits`. */
static inline Loops choose_loops(int most_bits) {
#ifdef __x86_64__
    if (most_bits >= 256 && __builtin_cpu_supports("avx2")) return avx2;
#endif
    return portable;
}

#endif
