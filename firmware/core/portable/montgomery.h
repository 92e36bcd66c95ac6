/* Montgomery multiplication from 16-bit partial products. The Cortex-M3 ends its long multiplies
 * early on small operands, so they must never see a secret. */
#ifndef HS_CORE_MONTGOMERY_H
#define HS_CORE_MONTGOMERY_H

#include "core/bytes.h"
#include "core/poly.h"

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

/* Coefficient i of the sum of a[term] v[term], times 2^-32. */
HS_ALWAYS_INLINE int32_t hs_sum_of_products(const hs_poly *a, const hs_poly *v, size_t terms,
                                            size_t i)
{
    int32_t high = 0; /* at most (7 * 9 + 81) q^2 / 2^32 < q/3 */
    uint32_t low = 0;
    for (size_t term = 0; term < terms; term++) {
        int32_t x = a[term].coeff[i];
        int32_t y = v[term].coeff[i];
        uint32_t addend = (uint32_t)x * (uint32_t)y;
        uint32_t sum = low + addend;
        uint32_t carry = ((low & addend) | ((low | addend) & ~sum)) >> 31;
        high += hs_multiply_high(x, y) + (int32_t)carry;
        low = sum;
    }
    return hs_montgomery_reduce(high, low);
}

#endif
