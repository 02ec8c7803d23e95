/* The network's vector loops, compiled once for each instruction set and chosen at run time.
 *
 * The wide layers are integers, so a sum does not depend on the order of its spec: not on the instruction set, and
 * not on the positions that an incremental update came through. The few float sums have one fixed order.
 */
#ifndef DICECUP_VECTORS_H
#define DICECUP_VECTORS_H

#include <stdint.h>
#include <string.h>

enum { SLOTS = 80, WIDE = 256, NARROW = 32, PADDED_OUTPUTS = 8 };
enum { PREFILTER_SLOTS = 32, PREFILTER_VALUES = 32, PREFILTER_WIDE = 64 };

typedef struct {
    const int16_t *rows;      /* the first layer: a row of WIDE for each value of each slot */
    const int32_t *first_row; /* by slot */
    const int16_t *second;    /* NARROW rows of WIDE */
    const int32_t *second_bias;
    const float *third;       /* NARROW rows of PADDED_OUTPUTS, and then the bias */
} Layers;

typedef struct {
    const int16_t *rows; /* a row of PREFILTER_WIDE for each value of each slot */
    const int16_t *output;
} PrefilterLayers;

/* A first layer's sums, and the slots that they are for. */
typedef struct {
    int16_t sums[WIDE];
    uint8_t slots[SLOTS];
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

ALWAYS_INLINE void forward_body(const Layers *layers, Accumulator *state, const uint8_t *slots, float *chances) {
    int16_t sums[WIDE] __attribute__((aligned(64)));
    memcpy(sums, state->sums, sizeof sums);
    for (int half = 0; half < SLOTS; half += SLOTS / 2) {
        uint64_t changed = 0;
        for (int at = 0; at < SLOTS / 2; at += 8) changed |= differences(state->slots + half + at, slots + half + at) << at;
        for (; changed; changed &= changed - 1) {
            int slot = half + __builtin_ctzll(changed);
            const int16_t *rows = layers->rows + WIDE * layers->first_row[slot];
            swap_row(sums, rows + WIDE * state->slots[slot], rows + WIDE * slots[slot], WIDE);
        }
    }
    memcpy(state->sums, sums, sizeof sums);
    memcpy(state->slots, slots, SLOTS);
    for (int unit = 0; unit < WIDE; unit++) sums[unit] = sums[unit] > 0 ? sums[unit] : 0;

    int32_t narrow[NARROW];
    for (int unit = 0; unit < NARROW; unit += 4) { /* four at a time, to load each sum once for all four */
        const int16_t *weights = layers->second + WIDE * unit;
        int32_t first = 0, second = 0, third = 0, fourth = 0;
        for (int source = 0; source < WIDE; source++) {
            first += sums[source] * weights[source];
            second += sums[source] * weights[WIDE + source];
            third += sums[source] * weights[2 * WIDE + source];
            fourth += sums[source] * weights[3 * WIDE + source];
        }
        narrow[unit] = first, narrow[unit + 1] = second, narrow[unit + 2] = third, narrow[unit + 3] = fourth;
    }
    float active[NARROW];
    for (int unit = 0; unit < NARROW; unit++) {
        int32_t sum = narrow[unit] + layers->second_bias[unit];
        active[unit] = sum > 0 ? sum : 0;
    }

    const Outputs *third = (const Outputs *)layers->third;
    Outputs even = third[NARROW], odd = {0};
    for (int unit = 0; unit < NARROW; unit += 2) {
        even += active[unit] * third[unit];
        odd += active[unit + 1] * third[unit + 1];
    }
    even += odd;
    logistic(&even);
    memcpy(chances, &even, sizeof even);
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
        forward_body(layers, state, slots, chances);                                                          \
    }                                                                                                         \
    attributes static int32_t prefilter_##name(const PrefilterLayers *layers, Accumulator *state, const uint8_t *slots) { \
        return prefilter_body(layers, state, slots);                                                              \
    }                                                                                                         \
    static const Loops name = {forward_##name, prefilter_##name};

DEFINE_LOOPS(portable, )
#ifdef __x86_64__
DEFINE_LOOPS(avx2, __attribute__((target("avx2"))))
DEFINE_LOOPS(avx512, __attribute__((target("avx512bw,avx512vnni"))))
#endif

/* The widest that this processor has, up to vectors of `most_bits`. */
static inline Loops choose_loops(int most_bits) {
#ifdef __x86_64__
    if (most_bits >= 512 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni")) return avx512;
    if (most_bits >= 256 && __builtin_cpu_supports("avx2")) return avx2;
#endif
    return portable;
}

#endif
