#include "masking/slice.h"

#include <stddef.h>

#include "core/bytes.h"
#include "core/wipe.h"
#include "order.h"

enum {
    PLANE_STRIDE = HS_SHARES * HS_PLANE_WORDS
};

HS_ALWAYS_INLINE void swap_bits(uint32_t *low, uint32_t *high, unsigned shift, uint32_t mask)
{
    const uint32_t difference = ((*low >> shift) ^ *high) & mask;
    *high ^= difference;
    *low ^= difference << shift;
}

/* Four 8x8 transpositions at once: bit 8l + b of word k trades places with bit 8l + k of word b. */
HS_ALWAYS_INLINE void transpose(uint32_t word[8])
{
#pragma GCC unroll 4
    for (unsigned k = 0; k < 4; k++) {
        swap_bits(&word[2 * k], &word[2 * k + 1], 1, 0x55555555);
    }
#pragma GCC unroll 4
    for (unsigned k = 0; k < 4; k++) {
        swap_bits(&word[k + (k & 2)], &word[k + (k & 2) + 2], 2, 0x33333333);
    }
#pragma GCC unroll 4
    for (unsigned k = 0; k < 4; k++) {
        swap_bits(&word[k], &word[k + 4], 4, 0x0F0F0F0F);
    }
}

/* One word of eight planes from 32 bytes that are `step` apart. */
HS_ALWAYS_INLINE void slice_group(uint32_t *planes, const uint8_t *bytes, size_t step)
{
    uint32_t word[8];
#pragma GCC unroll 8
    for (unsigned k = 0; k < 8; k++) {
        const uint8_t *four = bytes + 4 * k * step;
        word[k] = four[0] | (uint32_t)four[step] << 8 | (uint32_t)four[2 * step] << 16 |
                  (uint32_t)four[3 * step] << 24;
    }
    transpose(word);
#pragma GCC unroll 8
    for (unsigned b = 0; b < 8; b++) {
        planes[b * PLANE_STRIDE] = word[b];
    }
}

HS_ALWAYS_INLINE void unslice_group(uint8_t *bytes, size_t step, const uint32_t *planes,
                                    unsigned count)
{
    uint32_t word[8];
#pragma GCC unroll 8
    for (unsigned b = 0; b < 8; b++) {
        word[b] = b < count ? planes[b * PLANE_STRIDE] : 0;
    }
    transpose(word);
#pragma GCC unroll 32
    for (unsigned j = 0; j < 32; j++) {
        bytes[j * step] = (uint8_t)(word[j / 4] >> 8 * (j % 4));
    }
}

void hs_slice(hs_plane *planes, unsigned share, const hs_poly *in, unsigned bits, hs_masks *masks)
{
    const uint8_t *const order = hs_order(masks, HS_PLANE_WORDS);
    for (unsigned done = 0; done < bits; done += 8) {
        for (unsigned n = 0; n < HS_PLANE_WORDS; n++) {
            const unsigned g = hs_nth(order, n);
            slice_group(&planes[done].share[share][g],
                        (const uint8_t *)&in->coeff[32 * g] + done / 8, sizeof(int32_t));
        }
    }
}

void hs_slice_small(hs_plane *planes, unsigned share, const hs_small_share *in, hs_masks *masks)
{
    const uint8_t *const order = hs_order(masks, HS_PLANE_WORDS);
    for (unsigned n = 0; n < HS_PLANE_WORDS; n++) {
        const unsigned g = hs_nth(order, n);
        slice_group(&planes->share[share][g], &in->coeff[32 * g], 1);
    }
}

void hs_unslice(hs_poly *out, const hs_plane *planes, unsigned share, unsigned bits,
                hs_masks *masks)
{
    const uint8_t *const order = hs_order(masks, HS_PLANE_WORDS);
    hs_wipe(out, sizeof *out);
    for (unsigned done = 0; done < bits; done += 8) {
        for (unsigned n = 0; n < HS_PLANE_WORDS; n++) {
            const unsigned g = hs_nth(order, n);
            unslice_group((uint8_t *)&out->coeff[32 * g] + done / 8, sizeof(int32_t),
                          &planes[done].share[share][g], bits - done);
        }
    }
}

void hs_unslice_bytes(uint8_t out[HS_N], const hs_plane *planes, unsigned share, unsigned bits,
                      hs_masks *masks)
{
    const uint8_t *const order = hs_order(masks, HS_PLANE_WORDS);
    for (unsigned n = 0; n < HS_PLANE_WORDS; n++) {
        const unsigned g = hs_nth(order, n);
        unslice_group(&out[32 * g], 1, &planes->share[share][g], bits);
    }
}
