/* Splitting a coefficient into high and low parts. Constant time, with 32-bit products only. */
#ifndef HS_CORE_ROUNDING_H
#define HS_CORE_ROUNDING_H

#include "core/bytes.h"
#include "core/poly.h"

typedef struct {
    int32_t high, low;
} hs_parts;

/* Power2Round (FIPS 204 algorithm 35) of a value in [0, q). */
static inline hs_parts hs_power2round(int32_t value)
{
    int32_t high = (value + (1 << (HS_T0_BITS - 1)) - 1) >> HS_T0_BITS;
    return (hs_parts){high, value - (high << HS_T0_BITS)};
}

/* Decompose (algorithm 36) of a value in [0, q). */
static inline hs_parts hs_decompose(int32_t value)
{
    /* 128 divides gamma2, so dividing by it first loses nothing and leaves room for a reciprocal.
     */
    const int32_t reciprocal = (1 << 30) / HS_GAMMA2;
    int32_t high = ((((value + 127) >> 7) * reciprocal) + (1 << 23)) >> 24;
    int32_t wraps = (HS_W1_VALUES - 1 - high) >> 31; /* -1 in the interval that ends at q */
    return (hs_parts){high & ~wraps, value - (high * 2 * HS_GAMMA2) + wraps};
}

/* The representative nearest zero, given that it is below 2^21 in magnitude and |value| < q. */
static inline int32_t hs_centre_small(int32_t value)
{
    return value - (((value + (1 << (HS_Q_BITS - 1))) >> HS_Q_BITS) * (int32_t)hs_opaque(HS_Q));
}

/* Negative exactly when |value| >= bound. OR these together to check a polynomial. */
static inline int32_t hs_norm_margin(int32_t value, int32_t bound)
{
    const int32_t largest = (int32_t)hs_opaque((uint32_t)bound - 1);
    return (largest - value) | (largest + value);
}

#endif
