#include "shuffle/permutation.h"

#include "core/bytes.h"
#include "multiply.h"

/* Element i goes to a random place among the first i + 1. */
HS_ALWAYS_INLINE void insert(uint8_t *order, unsigned i, hs_fraction *fraction)
{
    const uint32_t place = hs_fraction_digit(fraction, i);
    order[i] = order[place];
    order[place] = (uint8_t)i;
}

/* Four elements use eight bytes, so the order only ever overwrites words that are spent. */
__attribute__((noinline)) void hs_permute(uint32_t *memory, unsigned count)
{
    uint8_t *const order = (uint8_t *)memory;
    unsigned i = 0;
#pragma GCC unroll 2
    for (; i + 4 <= count; memory += 2) {
        hs_fraction fraction = hs_fraction_of(memory);
        insert(order, i++, &fraction);
        insert(order, i++, &fraction);
        insert(order, i++, &fraction);
        insert(order, i++, &fraction);
    }
    if (i < count) {
        hs_fraction fraction = hs_fraction_of(memory);
        while (i < count) {
            insert(order, i++, &fraction);
        }
    }
}

const uint8_t *hs_draw_permutation(hs_masks *masks, unsigned count)
{
    uint32_t *const memory = hs_masks_draw(masks, HS_PERMUTATION_WORDS(count));
    hs_permute(memory, count);
    return (const uint8_t *)memory;
}
