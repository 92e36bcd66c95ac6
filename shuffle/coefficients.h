/* Coefficient-wise steps of signing on values that are not masked, each in a fresh secret order. */
#ifndef HS_SHUFFLE_COEFFICIENTS_H
#define HS_SHUFFLE_COEFFICIENTS_H

#include "core/poly.h"
#include "masking/masks.h"

/* y, twice over, from two Boolean shares of the bytes that ExpandMask squeezes. */
void hs_shuffled_join_y(hs_poly *y, hs_poly *copy, const uint32_t *first_share,
                        const uint32_t *second_share, hs_masks *masks);

/* w, in (-q, q), becomes w0 (FIPS 204 algorithm 36). */
void hs_shuffled_decompose(uint8_t w1[HS_N], hs_poly *w, hs_masks *masks);

/* x += y, with no reduction. */
void hs_shuffled_add(hs_poly *x, const hs_poly *y, hs_masks *masks);

/* x = x + y, centred, for |x + y| < 2^30 and a centred value below 2^21. Returns a word whose sign
 * bit is set if any coefficient reaches `bound` in magnitude. */
int32_t hs_shuffled_add_and_check(hs_poly *x, const hs_poly *y, int32_t bound, hs_masks *masks);

#endif
