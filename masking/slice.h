/* Transposes one share between coefficients and planes. Share-wise: see shares.h.
 * Groups of 32 coefficients are visited in the order of order.h. */
#ifndef HS_MASKING_SLICE_H
#define HS_MASKING_SLICE_H

#include "masking/masks.h"
#include "masking/shares.h"

/* The low `bits` <= 24 bits of each coefficient, two's complement. Planes are written in eights. */
void hs_slice(hs_plane *planes, unsigned share, const hs_poly *in, unsigned bits, hs_masks *masks);
void hs_slice_small(hs_plane *planes, unsigned share, const hs_small_share *in, hs_masks *masks);

/* Unsigned values from `bits` <= 24 planes, where bits mod 8 is 0, 2, 3 or 4. */
void hs_unslice(hs_poly *out, const hs_plane *planes, unsigned share, unsigned bits,
                hs_masks *masks);
void hs_unslice_small(hs_small_share *out, const hs_plane *planes, unsigned share, hs_masks *masks);

/* From HS_W1_BITS planes that have been opened. */
void hs_unslice_w1(uint8_t w1[HS_N], const hs_plane *planes);

/* The bit of one coefficient in a plane's worth of words. */
static inline unsigned hs_plane_bit(const uint32_t words[HS_PLANE_WORDS], unsigned coefficient)
{
    return words[coefficient / 32] >> (8 * (coefficient % 4) + coefficient % 32 / 4) & 1;
}

#endif
