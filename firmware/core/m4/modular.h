/* portable/modular.h by Montgomery's method, with one-cycle long multiplies. Make picks this
 * header. */
#ifndef HS_CORE_MODULAR_H
#define HS_CORE_MODULAR_H

#include <stddef.h>

#include "core/bytes.h"
#include "core/poly.h"

/* A constant times 2^32, centred. From generate/tables.py: FIPS 204's zetas, and 2^32 / 256. */
typedef int32_t hs_twiddle;
extern const hs_twiddle hs_zetas[HS_N];
extern const hs_twiddle hs_inverse_ntt_scale[1];

/* In assembly, since the compiler would multiply by these constants with chains of shifts. */
HS_ALWAYS_INLINE int32_t hs_montgomery_reduce(int64_t value)
{
    uint32_t low = (uint32_t)value;
    int32_t high = (int32_t)(value >> 32);
    int32_t multiple;
    __asm__("mul %2, %0, %3\n\tsmlal %0, %1, %2, %4"
            : "+r"(low), "+r"(high), "=&r"(multiple)
            : "r"(HS_Q_INVERSE), "r"(-HS_Q));
    return high;
}

HS_ALWAYS_INLINE int32_t hs_reduced_twiddle_product(int32_t x, hs_twiddle twiddle)
{
    return hs_montgomery_reduce((int64_t)x * twiddle);
}

HS_ALWAYS_INLINE int32_t hs_product(int32_t a, int32_t v)
{
    return hs_montgomery_reduce((int64_t)a * v);
}

HS_ALWAYS_INLINE int32_t hs_sum_of_products(const hs_poly *a, const hs_poly *v, size_t terms,
                                            size_t i)
{
    int64_t sum = 0;
#pragma GCC unroll 8
    for (size_t term = 0; term < terms; term++) {
        sum += (int64_t)a[term].coeff[i] * v[term].coeff[i];
    }
    return hs_montgomery_reduce(sum);
}

#endif
