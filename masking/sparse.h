/* c*s mod 2^HS_SMALL_BITS, share by share: tau shifted additions and no multiplication.
 * Security: linear, so PINI. Addresses depend on the public challenge alone. */
#ifndef HS_MASKING_SPARSE_H
#define HS_MASKING_SPARSE_H

#include "masking/masks.h"
#include "masking/shares.h"

enum {
    HS_SMALL_PER_WORD = 4 / sizeof(hs_small),
    HS_SMALL_WORDS = HS_N / HS_SMALL_PER_WORD
};

/* Row a holds s, -s, s from coefficient a on, so that each of +-X^k s is a run of whole words. */
typedef union {
    hs_small coeff[HS_SMALL_PER_WORD][3 * HS_N];
    uint32_t word[HS_SMALL_PER_WORD][3 * HS_SMALL_WORDS];
} hs_rotations;

/* For each term of c, the byte offset of its run in an hs_rotations. */
typedef struct {
    uint32_t offset[HS_TAU];
} hs_sparse;

/* c has exactly tau non-zero coefficients, each 1 or -1. */
void hs_sparse_from_poly(hs_sparse *sparse, const hs_poly *c);

/* out = start + c*s in every coefficient. Share-wise; `scratch` belongs to the same domain. */
void hs_sparse_multiply(hs_small_share *out, hs_small start, const hs_sparse *c,
                        const hs_small_share *s, hs_rotations *scratch);

/* Renews the sharing, as hs_renew_words does. Draws: (HS_SHARES - 1) * HS_SMALL_WORDS. */
void hs_renew_small(hs_small_poly *x, hs_masks *masks);

/* x += mask and x -= mask on `words` words of coefficients, a multiple of 4. Share-wise. */
void hs_small_add(uint32_t *x, const uint32_t *mask, size_t words);
void hs_small_subtract(uint32_t *x, const uint32_t *mask, size_t words);

#endif
