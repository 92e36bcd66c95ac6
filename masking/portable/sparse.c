#include "masking/sparse.h"

void hs_sparse_multiply(hs_small_share *out, hs_small start, const hs_sparse *c,
                        const hs_small_share *s, hs_rotations *scratch)
{
    for (unsigned row = 0; row < HS_SMALL_PER_WORD; row++) {
        for (unsigned j = 0; j < 3 * HS_N; j++) {
            const unsigned negative = (j + row) / HS_N % 2;
            scratch->coeff[row][j] = (hs_small)(s->coeff[(j + row) % HS_N] * (1 - 2 * negative));
        }
    }
    for (unsigned j = 0; j < HS_N; j++) {
        out->coeff[j] = start;
    }
    for (unsigned term = 0; term < HS_TAU; term++) {
        hs_small_add(out->word, (const uint32_t *)scratch + c->offset[term] / 4, HS_SMALL_WORDS);
    }
}

void hs_small_add(uint32_t *x, const uint32_t *mask, size_t words)
{
    for (size_t j = 0; j < words * HS_SMALL_PER_WORD; j++) {
        ((hs_small *)x)[j] += ((const hs_small *)mask)[j];
    }
}

void hs_small_subtract(uint32_t *x, const uint32_t *mask, size_t words)
{
    for (size_t j = 0; j < words * HS_SMALL_PER_WORD; j++) {
        ((hs_small *)x)[j] -= ((const hs_small *)mask)[j];
    }
}
