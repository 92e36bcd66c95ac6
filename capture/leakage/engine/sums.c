/* Exact sums of the powers of each sample, by class. */
#include "machine.h"

enum {
    CLASSES = 2,
    MAX_POWERS = 6,
};

/* A sample is at most 32, so 31 bits hold a pass's sum of fourth powers. */
_Static_assert(LANES < 1 << 11, "a pass's sums overflow");

/* Each version of sum_two_powers gives class 0's sum and sum of squares, then class 1's. */
#if defined(__AVX512VNNI__) && LANES % 64 == 0
#include <immintrin.h>

/* Compilers reduce the four sums one by one, which takes longer than the rest of the engine. */
static inline void sum_two_powers(uint32_t sums[4], const sample_row *x, const sample_row *in_class)
{
    const __m512i ones = _mm512_set1_epi8(1);
    __m512i partial[4] = {0};
    for (size_t lane = 0; lane < LANES; lane += 64) {
        const __m512i all = _mm512_load_si512(&x->at[lane]);
        for (size_t label = 0; label < CLASSES; label++) {
            const __m512i chosen = all & _mm512_load_si512(&in_class[label].at[lane]);
            partial[2 * label] = _mm512_dpbusd_epi32(partial[2 * label], chosen, ones);
            partial[2 * label + 1] = _mm512_dpbusd_epi32(partial[2 * label + 1], chosen, all);
        }
    }
    /* Each partial sum is at most LANES * 64, so it survives packing to 16 bits. */
    const __m512i pairs = _mm512_set1_epi16(1);
    const __m512i first = _mm512_madd_epi16(_mm512_packs_epi32(partial[0], partial[1]), pairs);
    const __m512i second = _mm512_madd_epi16(_mm512_packs_epi32(partial[2], partial[3]), pairs);
    const __m512 low = _mm512_castsi512_ps(first), high = _mm512_castsi512_ps(second);
    const __m512i four = _mm512_add_epi32(_mm512_castps_si512(_mm512_shuffle_ps(low, high, 0x88)),
                                          _mm512_castps_si512(_mm512_shuffle_ps(low, high, 0xdd)));
    const __m256i two =
        _mm256_add_epi32(_mm512_castsi512_si256(four), _mm512_extracti64x4_epi64(four, 1));
    _mm_storeu_si128((__m128i *)sums,
                     _mm_add_epi32(_mm256_castsi256_si128(two), _mm256_extracti128_si256(two, 1)));
}
_Static_assert(LANES * 64 <= INT16_MAX, "partial sums saturate");
#else
static inline void sum_two_powers(uint32_t sums[4], const sample_row *x, const sample_row *in_class)
{
    for (size_t label = 0; label < CLASSES; label++) {
        uint16_t first = 0;
        int32_t second = 0;
        for (size_t lane = 0; lane < LANES; lane++) {
            const int16_t chosen = (int16_t)(x->at[lane] & in_class[label].at[lane]);
            first += chosen;
            second += chosen * chosen;
        }
        sums[2 * label] = first;
        sums[2 * label + 1] = (uint32_t)second;
    }
}
#endif

/* Powers 3 and up, from the narrowest factors that hold them. */
static inline void sum_higher_powers(uint64_t sums[MAX_POWERS], const sample_row *samples,
                                     const sample_row *in_class, size_t order)
{
    int32_t third = 0, fourth = 0;
    uint64_t fifth = 0, sixth = 0;
    for (size_t lane = 0; order > 1 && lane < LANES; lane++) {
        const int16_t x = (int16_t)(samples->at[lane] & in_class->at[lane]);
        const int16_t square = (int16_t)(x * x);
        third += square * x;
        fourth += square * square;
    }
    for (size_t lane = 0; order > 2 && lane < LANES; lane++) {
        const uint16_t x = samples->at[lane] & in_class->at[lane];
        const uint16_t square = (uint16_t)(x * x), cube = (uint16_t)(square * x);
        fifth += (uint32_t)cube * square;
        sixth += (uint32_t)cube * cube;
    }
    sums[2] = (uint64_t)third;
    sums[3] = (uint64_t)fourth;
    sums[4] = fifth;
    sums[5] = sixth;
}

static inline __attribute__((always_inline)) void add_order(machine *m, size_t order)
{
    const size_t pending = m->pending, powers = 2 * order, count = pending * CLASSES * powers;
    const size_t start = (m->flushed - m->job->window_start) * CLASSES * powers;
    uint32_t low[CHUNK_SAMPLES][CLASSES * 2];
    for (size_t i = 0; i < pending; i++) {
        sum_two_powers(low[i], &m->chunk[i], m->in_class);
    }
    uint64_t fresh[CHUNK_SAMPLES * CLASSES * MAX_POWERS];
    for (size_t i = 0; i < pending; i++) {
        for (size_t label = 0; label < CLASSES; label++) {
            uint64_t sums[MAX_POWERS] = {low[i][2 * label], low[i][2 * label + 1]};
            sum_higher_powers(sums, &m->chunk[i], &m->in_class[label], order);
            for (size_t power = 0; power < powers; power++) {
                fresh[(i * CLASSES + label) * powers + power] = sums[power];
            }
        }
    }
    if (m->job->sum_bytes == sizeof(uint32_t)) {
        uint32_t *totals = (uint32_t *)m->job->sums + start;
        for (size_t i = 0; i < count; i++) {
            totals[i] += (uint32_t)fresh[i];
        }
    } else {
        uint64_t *totals = (uint64_t *)m->job->sums + start;
        for (size_t i = 0; i < count; i++) {
            totals[i] += fresh[i];
        }
    }
}

void add_power_sums(machine *m)
{
    /* A constant order lets the compiler drop the unused powers. */
    switch (m->job->order) {
    case 1:
        add_order(m, 1);
        break;
    case 2:
        add_order(m, 2);
        break;
    default:
        add_order(m, 3);
    }
}
