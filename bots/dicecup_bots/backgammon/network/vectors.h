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
enum { PADDED_OUTPUTS = 8, WEIGHT_BITS = 12, WIDEST_TILE = 12, BATCH = 32 };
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

#define UNROLLED _Pragma("GCC unroll 12")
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

/* Takes some rows out of a layer's sums, and puts others in. A tile of sums stays in registers meanwhile. */
typedef void SwapRows(int16_t *kept, int width, const int16_t **out, const int16_t **in, int changes);

#define DEFINE_SWAP_ROWS(name, attributes, bytes)                                                                     \
    attributes ALWAYS_INLINE void swap_rows_##name(int16_t *kept, int width, const int16_t **out, const int16_t **in, \
                                                   int changes) {                                                     \
        typedef int16_t Units __attribute__((vector_size(bytes), aligned(2)));                                        \
        const int parts = 2 * width / bytes, tile = parts % WIDEST_TILE ? 8 : WIDEST_TILE;                            \
        for (int start = 0; start < parts; start += tile) {                                                           \
            Units sums[WIDEST_TILE];                                                                                  \
            UNROLLED for (int part = 0; part < tile; part++) sums[part] = ((Units *)kept)[start + part];              \
            for (int at = 0; at < changes; at++) {                                                                    \
                const Units *added = (const Units *)in[at] + start, *taken = (const Units *)out[at] + start;          \
                UNROLLED for (int part = 0; part < tile; part++) sums[part] += added[part] - taken[part];             \
            }                                                                                                         \
            UNROLLED for (int part = 0; part < tile; part++) ((Units *)kept)[start + part] = sums[part];              \
        }                                                                                                             \
    }

/* Brings the first layer's sums from the slots that it saw last to these. */
ALWAYS_INLINE void first_layer(const Layers *layers, Accumulator *state, const uint8_t *slots, int count, int width,
                               SwapRows swap_rows) {
    const int16_t *out[LARGE_SLOTS], *in[LARGE_SLOTS];
    int changes = 0;
    for (int start = 0; start < count; start += 64) {
        uint64_t changed = 0;
        for (int at = start; at < start + 64 && at < count; at += 8)
            changed |= differences(state->slots + at, slots + at) << (at - start);
        for (; changed; changed &= changed - 1) {
            int slot = start + __builtin_ctzll(changed);
            const int16_t *rows = layers->rows + width * layers->first_row[slot];
            out[changes] = rows + width * state->slots[slot];
            in[changes] = rows + width * slots[slot];
            changes++;
        }
    }
    swap_rows(state->sums, width, out, in, changes);
    memcpy(state->slots, slots, count);
}

/* A layer's sums, from those of the layer before. Most of those are negative, and the ReLU lets them be passed over. */
typedef void InnerLayer(const Layer *layer, const int16_t *before, int sources, int width, int32_t *sums);

ALWAYS_INLINE void inner_layer_portable(const Layer *layer, const int16_t *before, int sources, int width,
                                        int32_t *restrict sums) {
    int active[LARGE_FIRST], count = 0;
    for (int source = 0; source < sources; source++) active[count] = source, count += before[source] > 0;
    memcpy(sums, layer->bias, width * sizeof *sums);
    for (int at = 0; at < count; at++) {
        const int16_t value = before[active[at]], *row = layer->weights + width * active[at];
        for (int unit = 0; unit < width; unit++) sums[unit] += value * row[unit];
        __asm__ volatile(""); /* else GCC merges two rounds of the outer loop, and then cannot vectorise the inner */
    }
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2,bmi,popcnt")))

/* By the signs of eight sources: the shuffle that moves the positive ones to the front. */
static __m128i PACKING[256];

static void fill_packing(void) {
    for (int signs = 0; signs < 256; signs++)
        for (int source = 0, count = 0; source < 8; source++)
            if (signs >> source & 1) ((int16_t *)(PACKING + signs))[count++] = 0x100 + 0x202 * source;
}

/* Two sources at a time, since one instruction multiplies and adds a pair. No compiler finds that by itself. */
AVX2 ALWAYS_INLINE void inner_layer_avx2(const Layer *layer, const int16_t *before, int sources, int width, int32_t *sums) {
    uint16_t active[LARGE_FIRST + 8], values[LARGE_FIRST + 8];
    __m128i rows = _mm_mullo_epi16(_mm_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7), _mm_set1_epi16(width));
    long count = 0;
    for (int at = 0; at < sources; at += 8) {
        __m128i eight = _mm_loadu_si128((const __m128i *)(before + at)), zero = _mm_setzero_si128();
        int signs = _mm_movemask_epi8(_mm_packs_epi16(_mm_cmpgt_epi16(eight, zero), zero));
        _mm_storeu_si128((__m128i *)(active + count), _mm_shuffle_epi8(rows, PACKING[signs]));
        _mm_storeu_si128((__m128i *)(values + count), _mm_shuffle_epi8(eight, PACKING[signs]));
        count += __builtin_popcount(signs), rows = _mm_add_epi16(rows, _mm_set1_epi16(8 * width));
    }
    active[count] = values[count] = 0; /* a partner for an odd one */

    __m256i low[LARGE_SECOND / 16], high[LARGE_SECOND / 16];
    UNROLLED for (int part = 0; part < width / 16; part++) low[part] = high[part] = _mm256_setzero_si256();
    for (long at = 0; at < count; at += 2) {
        int32_t both;
        memcpy(&both, values + at, sizeof both);
        const __m256i pair = _mm256_set1_epi32(both), *one = (const __m256i *)(layer->weights + active[at]),
                      *other = (const __m256i *)(layer->weights + active[at + 1]);
        UNROLLED for (int part = 0; part < width / 16; part++) {
            __m256i ones = one[part], others = other[part];
            low[part] = _mm256_add_epi32(low[part], _mm256_madd_epi16(pair, _mm256_unpacklo_epi16(ones, others)));
            high[part] = _mm256_add_epi32(high[part], _mm256_madd_epi16(pair, _mm256_unpackhi_epi16(ones, others)));
        }
    }
    UNROLLED for (int part = 0; part < width / 16; part++) { /* unpacking works within each half of a vector */
        _mm256_storeu_si256((__m256i *)sums + 2 * part, _mm256_permute2x128_si256(low[part], high[part], 0x20));
        _mm256_storeu_si256((__m256i *)sums + 2 * part + 1, _mm256_permute2x128_si256(low[part], high[part], 0x31));
    }
    for (int unit = 0; unit < width; unit++) sums[unit] += layer->bias[unit];
}

#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vl,avx512vnni,avx512vbmi2,bmi,popcnt")))

/* As for AVX2, but one instruction packs the positive sources, and one also adds the pair's products to the sums. */
AVX512 ALWAYS_INLINE void inner_layer_avx512(const Layer *layer, const int16_t *before, int sources, int width,
                                             int32_t *sums) {
    typedef uint16_t Places __attribute__((vector_size(64)));
    uint16_t active[LARGE_FIRST + 32], values[LARGE_FIRST + 32];
    Places rows;
    for (int source = 0; source < 32; source++) rows[source] = source * width;
    long count = 0;
    for (int at = 0; at < sources; at += 32) {
        __m512i some = _mm512_loadu_si512(before + at);
        __mmask32 signs = _mm512_cmpgt_epi16_mask(some, _mm512_setzero_si512());
        _mm512_storeu_si512(active + count, _mm512_maskz_compress_epi16(signs, (__m512i)rows));
        _mm512_storeu_si512(values + count, _mm512_maskz_compress_epi16(signs, some));
        count += __builtin_popcount(signs), rows += (uint16_t)(32 * width);
    }
    active[count] = values[count] = 0;

    const int parts = (width + 31) / 32;
    __m512i low[LARGE_SECOND / 32], high[LARGE_SECOND / 32];
    UNROLLED for (int part = 0; part < parts; part++) low[part] = high[part] = _mm512_setzero_si512();
    for (long at = 0; at < count; at += 2) {
        int32_t both;
        memcpy(&both, values + at, sizeof both);
        const __m512i pair = _mm512_set1_epi32(both);
        UNROLLED for (int part = 0; part < parts; part++) {
            __mmask32 within = 32 * part + 32 <= width ? UINT32_MAX : UINT16_MAX;
            __m512i ones = _mm512_maskz_loadu_epi16(within, layer->weights + active[at] + 32 * part);
            __m512i others = _mm512_maskz_loadu_epi16(within, layer->weights + active[at + 1] + 32 * part);
            low[part] = _mm512_dpwssd_epi32(low[part], pair, _mm512_unpacklo_epi16(ones, others));
            high[part] = _mm512_dpwssd_epi32(high[part], pair, _mm512_unpackhi_epi16(ones, others));
        }
    }
    const __m512i order = _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), later = _mm512_add_epi64(order, _mm512_set1_epi64(4));
    UNROLLED for (int part = 0; part < parts; part++) {
        _mm512_storeu_si512(sums + 32 * part, _mm512_permutex2var_epi64(low[part], order, high[part]));
        _mm512_storeu_si512(sums + 32 * part + 16, _mm512_permutex2var_epi64(low[part], later, high[part]));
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

/* A layer at a time for the whole batch, so that each layer's weights stay in the nearest cache. */
ALWAYS_INLINE void forward_body(const Layers *layers, Accumulator *state, const uint8_t *slots, int count, float *chances,
                                SwapRows swap_rows, InnerLayer inner_layer) {
    int16_t hidden[BATCH][LARGE_FIRST] __attribute__((aligned(64)));
    int32_t sums[LARGE_SECOND];
    if (!layers->is_large) {
        for (int at = 0; at < count; at++) {
            first_layer(layers, state, slots + at * LARGE_SLOTS, SMALL_SLOTS, SMALL_FIRST, swap_rows);
            inner_layer(layers->inner, state->sums, SMALL_FIRST, SMALL_SECOND, sums);
            last_layer(layers->last, sums, SMALL_SECOND, chances + at * PADDED_OUTPUTS);
        }
        return;
    }
    for (int at = 0; at < count; at++) {
        first_layer(layers, state, slots + at * LARGE_SLOTS, LARGE_SLOTS, LARGE_FIRST, swap_rows);
        for (int unit = 0; unit < LARGE_FIRST; unit++) hidden[at][unit] = state->sums[unit];
    }
    for (int at = 0; at < count; at++) {
        inner_layer(layers->inner, hidden[at], LARGE_FIRST, LARGE_SECOND, sums);
        for (int unit = 0; unit < LARGE_SECOND; unit++) { /* rounded to the first layer's scale */
            int32_t sum = (sums[unit] + (1 << (WEIGHT_BITS - 1))) >> WEIGHT_BITS;
            hidden[at][unit] = sum < 0 ? 0 : sum > INT16_MAX ? INT16_MAX : sum;
        }
    }
    for (int at = 0; at < count; at++) {
        inner_layer(layers->inner + 1, hidden[at], LARGE_SECOND, LARGE_THIRD, sums);
        last_layer(layers->last, sums, LARGE_THIRD, chances + at * PADDED_OUTPUTS);
    }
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
    void (*forward)(const Layers *, Accumulator *, const uint8_t *, int, float *);
    int32_t (*prefilter)(const PrefilterLayers *, Accumulator *, const uint8_t *);
} Loops;

#define DEFINE_LOOPS(name, attributes, bytes)                                                                 \
    DEFINE_SWAP_ROWS(name, attributes, bytes)                                                                 \
    attributes static void forward_##name(const Layers *layers, Accumulator *state, const uint8_t *slots,     \
                                          int count, float *chances) {                                        \
        forward_body(layers, state, slots, count, chances, swap_rows_##name, inner_layer_##name);             \
    }                                                                                                         \
    attributes static int32_t prefilter_##name(const PrefilterLayers *layers, Accumulator *state, const uint8_t *slots) { \
        return prefilter_body(layers, state, slots);                                                              \
    }                                                                                                         \
    static const Loops name = {forward_##name, prefilter_##name};

DEFINE_LOOPS(portable, , 16)
#ifdef __x86_64__
DEFINE_LOOPS(avx2, AVX2, 32)
DEFINE_LOOPS(avx512, AVX512, 64)
#endif

/* The widest that this processor has, up to vectors of `most_bits`. */
static inline Loops choose_loops(int most_bits) {
#ifdef __x86_64__
    if (most_bits >= 512 && __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vnni")) return avx512;
    if (most_bits >= 256 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) return fill_packing(), avx2;
#endif
    return portable;
}

#endif
