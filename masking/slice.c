#include "masking/slice.h"

#include <stddef.h>

#include "core/bytes.h"
#include "core/wipe.h"
#include "order.h"

enum {
    PLANE_STRIDE = HS_SHARES * HS_PLANE_WORDS
};

/* Makes the compiler address from this pointer, rather than spill one for each access. */
#define KEEP_AS_BASE(pointer) __asm__("" : "+r"(pointer))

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

/* Eight planes from 256 bytes that are `step` apart. */
HS_ALWAYS_INLINE void slice_row(uint32_t *planes, const uint8_t *bytes, size_t step,
                                const uint8_t *order)
{
    for (unsigned n = 0; n < HS_PLANE_WORDS; n++) {
        const unsigned g = hs_nth(order, n);
        const uint8_t *group = bytes + 32 * step * g;
        uint32_t *column = planes + g;
        uint32_t word[8];
        KEEP_AS_BASE(group);
#pragma GCC unroll 8
        for (unsigned k = 0; k < 8; k++) {
            const uint8_t *four = group + 4 * k * step;
            word[k] = four[0] | (uint32_t)four[step] << 8 | (uint32_t)four[2 * step] << 16 |
                      (uint32_t)four[3 * step] << 24;
        }
        transpose(word);
        KEEP_AS_BASE(column);
#pragma GCC unroll 8
        for (unsigned b = 0; b < 8; b++) {
            column[b * PLANE_STRIDE] = word[b];
        }
    }
}

/* The reverse, from a constant number of planes. */
HS_ALWAYS_INLINE void unslice_row(uint8_t *bytes, size_t step, const uint32_t *planes,
                                  unsigned count, const uint8_t *order)
{
    for (unsigned n = 0; n < HS_PLANE_WORDS; n++) {
        const unsigned g = hs_nth(order, n);
        const uint32_t *column = planes + g;
        uint8_t *group = bytes + 32 * step * g;
        uint32_t word[8];
        KEEP_AS_BASE(column);
#pragma GCC unroll 8
        for (unsigned b = 0; b < 8; b++) {
            word[b] = b < count ? column[b * PLANE_STRIDE] : 0;
        }
        transpose(word);
        KEEP_AS_BASE(group);
#pragma GCC unroll 32
        for (unsigned j = 0; j < 32; j++) {
            group[j * step] = (uint8_t)(word[j / 4] >> 8 * (j % 4));
        }
    }
}

void hs_slice(hs_plane *planes, unsigned share, const hs_poly *in, unsigned bits, hs_masks *masks)
{
    const uint8_t *const order = hs_order(masks, HS_PLANE_WORDS);
    for (unsigned done = 0; done < bits; done += 8) {
        slice_row(planes[done].share[share], (const uint8_t *)in + done / 8, sizeof(int32_t),
                  order);
    }
}

void hs_slice_small(hs_plane *planes, unsigned share, const hs_small_share *in, hs_masks *masks)
{
    slice_row(planes->share[share], in->coeff, 1, hs_order(masks, HS_PLANE_WORDS));
}

/* One function for each width that the signer has, which keeps each frame small. */
typedef void coefficient_row(uint8_t *bytes, const uint32_t *planes, const uint8_t *order);
#define COEFFICIENT_ROW(count)                                                                     \
    static void unslice_##count(uint8_t *bytes, const uint32_t *planes, const uint8_t *order)      \
    {                                                                                              \
        unslice_row(bytes, sizeof(int32_t), planes, count, order);                                 \
    }
COEFFICIENT_ROW(8)
COEFFICIENT_ROW(2)
COEFFICIENT_ROW(3)
COEFFICIENT_ROW(4)

void hs_unslice(hs_poly *out, const hs_plane *planes, unsigned share, unsigned bits,
                hs_masks *masks)
{
    static coefficient_row *const rows[9] = {
        [2] = unslice_2, unslice_3, unslice_4, [8] = unslice_8};
    const uint8_t *const order = hs_order(masks, HS_PLANE_WORDS);
    hs_wipe(out, sizeof *out);
    for (unsigned done = 0; done < bits; done += 8) {
        rows[bits - done < 8 ? bits - done : 8]((uint8_t *)out + done / 8,
                                                planes[done].share[share], order);
    }
}

void hs_unslice_small(hs_small_share *out, const hs_plane *planes, unsigned share, hs_masks *masks)
{
    unslice_row(out->coeff, 1, planes->share[share], 8, hs_order(masks, HS_PLANE_WORDS));
}

void hs_unslice_w1(uint8_t w1[HS_N], const hs_plane *planes)
{
    static const uint8_t in_order[HS_PLANE_WORDS] = {0, 1, 2, 3, 4, 5, 6, 7};
    unslice_row(w1, 1, planes->share[0], HS_W1_BITS, in_order);
}
