/* Secret orders, drawn in fixed time. */
#ifndef HS_SHUFFLE_PERMUTATION_H
#define HS_SHUFFLE_PERMUTATION_H

#include "masking/masks.h"

/* A permutation of 0 .. count - 1, for 1 <= count <= 256, valid until the next draw of masks.
 * It is Fisher-Yates: each four indices are the leading mixed-radix digits of a 64-bit fraction,
 * and together within 256^4 / 2^64 = 2^-32 of uniform.
 * Draws: 2 words for each 4 elements. */
const uint8_t *hs_draw_permutation(hs_masks *masks, unsigned count);

#define HS_PERMUTATION_WORDS(count) (((count) + 3) / 4 * 2)

/* Turns that many random words at `memory` into that permutation, in place. Its addresses depend on
 * those words: the constant-time check exempts this function, and the order that it leaves. */
void hs_permute(uint32_t *memory, unsigned count);

#endif
