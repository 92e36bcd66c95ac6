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

/* FIPS 204 algorithm 41, in place. |in| <= q, |out| < 9q. */
void hs_ntt(hs_poly *poly);

/* Algorithm 42 times 2^32, which cancels the 2^-32 of one product. |in| < q, |out| < q. */
void hs_inverse_ntt(hs_poly *poly);

/* Sums of coefficient-wise products, times 2^-32. |a| < 9q, |v| < 9q, and |a| < q where there are
 * several terms; |out| < q. out may be any one of the input polynomials. */
void hs_pointwise_product(hs_poly *out, const hs_poly *a, const hs_poly *v);
void hs_row_product(hs_poly *out, const hs_poly a_row[HS_L], const hs_poly v[HS_L]);
/* One more term, for verification's A z - c t1. Its |a| may reach 9q. */
void hs_augmented_row_product(hs_poly *out, const hs_poly a_row[HS_L + 1],
                              const hs_poly v[HS_L + 1]);

/* Adds q to a negative value: (-q, q) to [0, q). */
static inline int32_t hs_canonical(int32_t value)
{
    return value + ((value >> 31) & HS_Q);
}

#endif
