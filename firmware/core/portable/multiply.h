/* A constant-time long multiply, from 16-bit partial products. Make picks this header. */
#ifndef HS_CORE_MULTIPLY_H
#define HS_CORE_MULTIPLY_H

#include <stdint.h>

/* One limb of a long number times (n + 1), for n < 2^31: returns its low word and updates the
 * carry. */
static inline uint32_t hs_multiply_limb(uint32_t limb, uint32_t n, uint32_t *carry)
{
    const uint32_t factor = n + 1;
    uint32_t lowest = ((limb & 0xffff) * (factor & 0xffff)) + (*carry & 0xffff);
    uint32_t first = ((limb >> 16) * (factor & 0xffff)) + (lowest >> 16) + (*carry >> 16);
    uint32_t second = ((limb & 0xffff) * (factor >> 16)) + (first & 0xffff);
    uint32_t low = (limb * factor) + *carry;
    *carry = ((limb >> 16) * (factor >> 16)) + (first >> 16) + (second >> 16);
    return low;
}

#endif
