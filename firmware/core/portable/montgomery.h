/* Montgomery multiplication from 16-bit partial products. The Cortex-M3 ends its long multiplies
 * early on small operands, so they must never see a secret. */
#ifndef HS_CORE_PORTABLE_MONTGOMERY_H
#define HS_CORE_PORTABLE_MONTGOMERY_H

#include "core/bytes.h"
#include "core/params.h"

/* floor(a b / 2^32). No partial sum overflows. */
HS_ALWAYS_INLINE int32_t hs_multiply_high(int32_t a, int32_t b)
{
    int32_t a_low = a & 0xffff;
    int32_t b_low = b & 0xffff;
    int32_t first = ((a >> 16) * b_low) + (int32_t)((uint32_t)a_low * (uint32_t)b_low >> 16);
    int32_t second = (a_low * (b >> 16)) + (first & 0xffff);
    return ((a >> 16) * (b >> 16)) + (first >> 16) + (second >> 16);
}

/* The value high 2^32 + low, times 2^-32 mod q. |result| <= |high| + q/2 + 1. */
HS_ALWAYS_INLINE int32_t hs_montgomery_reduce(int32_t high, uint32_t low)
{
    return high - hs_multiply_high((int32_t)(low * HS_Q_INVERSE), HS_Q);
}

HS_ALWAYS_INLINE int32_t hs_montgomery_multiply(int32_t a, int32_t b)
{
    return hs_montgomery_reduce(hs_multiply_high(a, b), (uint32_t)a * (uint32_t)b);
}

#endif
