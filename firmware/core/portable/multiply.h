/* Multiplying long numbers, on a CPU whose long multiply takes constant time. Make picks this. */
#ifndef HS_CORE_MULTIPLY_H
#define HS_CORE_MULTIPLY_H

#include <stdint.h>

#include "core/params.h"

/* One limb of a long number times (n + 1): returns its low word and updates the carry. */
#ifdef __ARM_FEATURE_DSP
static inline uint32_t hs_multiply_limb(uint32_t limb, uint32_t n, uint32_t *carry)
{
    __asm__("umaal %0, %1, %0, %2" : "+r"(limb), "+r"(*carry) : "r"(n));
    return limb;
}
#else
static inline uint32_t hs_multiply_limb(uint32_t limb, uint32_t n, uint32_t *carry)
{
    uint64_t product = ((uint64_t)limb * (n + 1)) + *carry;
    *carry = (uint32_t)(product >> 32);
    return (uint32_t)product;
}
#endif

/* The carry stays below q. */
static inline uint32_t hs_multiply_limb_by_q(uint32_t limb, uint32_t *carry)
{
    return hs_multiply_limb(limb, HS_Q - 1, carry);
}

/* A 64-bit number over 2^64. */
typedef struct {
    uint32_t low, high;
} hs_fraction;

static inline hs_fraction hs_fraction_of(const uint32_t words[2])
{
    return (hs_fraction){words[0], words[1]};
}

/* Multiplies by n + 1 <= 256, keeps the fractional part and returns the integer part. */
static inline uint32_t hs_fraction_digit(hs_fraction *fraction, uint32_t n)
{
    uint32_t carry = 0;
    fraction->low = hs_multiply_limb(fraction->low, n, &carry);
    fraction->high = hs_multiply_limb(fraction->high, n, &carry);
    return carry;
}

#endif
