/* Arithmetic in Z_q[X] / (X^256 + 1).
 *
 * Every function here may be given one share of a secret: none has a data-dependent branch, IT
 * block, address or multiply time, and none uses static memory, the FPU or more than 96 bytes of
 * stack. Back ends agree mod q but may return different representatives. */
#ifndef HS_CORE_POLY_H
#define HS_CORE_POLY_H

#include <stdint.h>

#include "core/params.h"

typedef struct {
    int32_t coeff[HS_N];
} hs_poly;

/* FIPS 204 algorithm 41. |in| <= q. A transform is below 9q on the M4, else 14q. out may be in. */
void hs_ntt_of(hs_poly *out, const hs_poly *in);
void hs_ntt(hs_poly *poly);

/* Algorithm 42 times R, which cancels the 1/R of one product. R is 2^32 on the M4, else 1.
 * |in| < q, |out| < q. */
void hs_inverse_ntt(hs_poly *poly);

/* Sums of coefficient-wise products, over R. The factors are transforms, and a_row is in [0, q);
 * |out| < q. out may be any one of the input polynomials. */
void hs_pointwise_product(hs_poly *out, const hs_poly *a, const hs_poly *v);
void hs_row_product(hs_poly *out, const hs_poly a_row[HS_L], const hs_poly v[HS_L]);

/* Adds q to a negative value: (-q, q) to [0, q). */
static inline int32_t hs_canonical(int32_t value)
{
    return value + ((value >> 31) & HS_Q);
}

#endif
