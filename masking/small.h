/* Arithmetic on one share mod 256, four coefficients a word. Share-wise: see shares.h.
 * `order` is one of order.h, of HS_SMALL_WORDS items. */
#ifndef HS_MASKING_SMALL_H
#define HS_MASKING_SMALL_H

#include "masking/shares.h"

void hs_small_add(hs_small_share *x, const uint32_t mask[HS_SMALL_WORDS], const uint8_t *order);
void hs_small_subtract(hs_small_share *x, const uint32_t mask[HS_SMALL_WORDS],
                       const uint8_t *order);

/* x = top - x. */
void hs_small_subtract_from(hs_small_share *x, uint8_t top, const uint8_t *order);

/* Row a holds s, -s, s from coefficient a on, so that each of +-X^k s is a run of whole words. */
typedef struct {
    uint32_t word[4][3 * HS_SMALL_WORDS];
} hs_rotations;

void hs_small_rotations(hs_rotations *rotations, const hs_small_share *s, const uint8_t *order);

#endif
