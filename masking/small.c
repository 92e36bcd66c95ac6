#include "masking/small.h"

#include "bytewise.h"

void hs_small_add(hs_small_share *x, const uint32_t mask[HS_SMALL_WORDS])
{
#pragma GCC unroll 16
    for (unsigned j = 0; j < HS_SMALL_WORDS; j++) {
        x->word[j] = hs_bytewise_add(x->word[j], mask[j]);
    }
}

void hs_small_subtract(hs_small_share *x, const uint32_t mask[HS_SMALL_WORDS])
{
#pragma GCC unroll 16
    for (unsigned j = 0; j < HS_SMALL_WORDS; j++) {
        x->word[j] = hs_bytewise_subtract(x->word[j], mask[j]);
    }
}

void hs_small_subtract_from(hs_small_share *x, uint8_t top)
{
#pragma GCC unroll 8
    for (unsigned j = 0; j < HS_SMALL_WORDS; j++) {
        x->word[j] = hs_bytewise_subtract(top * 0x01010101U, x->word[j]);
    }
}

void hs_small_rotations(hs_rotations *rotations, const hs_small_share *s)
{
    uint32_t next = hs_bytewise_subtract(0, s->word[0]); /* X^256 = -1 */
#pragma GCC unroll 4
    for (unsigned j = HS_SMALL_WORDS; j-- > 0;) {
        const uint32_t word = s->word[j];
#pragma GCC unroll 4
        for (unsigned row = 0; row < 4; row++) {
            const uint32_t shifted = row == 0 ? word : word >> 8 * row | next << (32 - 8 * row);
            rotations->word[row][j] = shifted;
            rotations->word[row][j + HS_SMALL_WORDS] = hs_bytewise_subtract(0, shifted);
            rotations->word[row][j + 2 * HS_SMALL_WORDS] = shifted;
        }
        next = word;
    }
}
