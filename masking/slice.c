#include "masking/slice.h"

#include <stddef.h>

#include "core/bytes.h"
#include "core/wipe.h"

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

/* `count` planes from 256 bytes that are `step` apart; both chips and hosts are little-endian. */
HS_ALWAYS_INLINE void slice_bytes(hs_plane *planes, unsigned share, const uint8_t *bytes,
                                  size_t step, unsigned count)
{
    for (unsigned g = 0; g < HS_PLANE_WORDS; g++, bytes += 32 * step) {
        uint32_t word[8];
#pragma GCC unroll 8
        for (unsigned k = 0; k < 8; k++) {
            const uint8_t *four = bytes + 4 * k * step;
            word[k] = four[0] | (uint32_t)four[step] << 8 | (uint32_t)four[2 * step] << 16 |
                      (uint32_t)four[3 * step] << 24;
        }
        transpose(word);
#pragma GCC unroll 8
        for (unsigned b = 0; b < count; b++) {
            planes[b].share[share][g] = word[b];
        }
    }
}

HS_ALWAYS_INLINE void unslice_bytes(uint8_t *bytes, size_t step, const hs_plane *planes,
                                    unsigned share, unsigned count)
{
    for (unsigned g = 0; g < HS_PLANE_WORDS; g++, bytes += 32 * step) {
        uint32_t word[8];
#pragma GCC unroll 8
        for (unsigned b = 0; b < 8; b++) {
            word[b] = b < count ? planes[b].share[share][g] : 0;
        }
        transpose(word);
#pragma GCC unroll 32
        for (unsigned j = 0; j < 32; j++) {
            bytes[j * step] = (uint8_t)(word[j / 4] >> 8 * (j % 4));
        }
    }
}

void hs_slice(hs_plane *planes, unsigned share, const hs_poly *in, unsigned bits)
{
    for (unsigned done = 0; done < bits; done += 8) {
        slice_bytes(planes + done, share, (const uint8_t *)in + done / 8, sizeof(int32_t), 8);
    }
}

void hs_slice_small(hs_plane *planes, unsigned share, const hs_small_share *in)
{
    slice_bytes(planes, share, (const uint8_t *)in, sizeof(hs_small), 8);
    if (HS_SMALL_BITS > 8) {
        slice_bytes(planes + 8, share, (const uint8_t *)in + 1, sizeof(hs_small), 1);
    }
}

void hs_unslice(hs_poly *out, const hs_plane *planes, unsigned share, unsigned bits)
{
    hs_wipe(out, sizeof *out);
    for (unsigned done = 0; done < bits; done += 8) {
        unslice_bytes((uint8_t *)out + done / 8, sizeof(int32_t), planes + done, share,
                      bits - done);
    }
}

void hs_unslice_bytes(uint8_t out[HS_N], const hs_plane *planes, unsigned share, unsigned bits)
{
    unslice_bytes(out, 1, planes, share, bits);
}

void hs_unslice_small(hs_small_share *out, const hs_plane *planes, unsigned share)
{
    unslice_bytes((uint8_t *)out, sizeof(hs_small), planes, share, 8);
    if (HS_SMALL_BITS > 8) {
        unslice_bytes((uint8_t *)out + 1, sizeof(hs_small), planes + 8, share, 1);
    }
}
