/* Ring arithmetic for PUBLIC data only: on the Cortex-M3 its time depends on the operands.
 *
 * Bounds are those of core/poly.h, and the two families mix freely. No other function
 * has a long multiply on the M3, and tests/core/test_ring.py lists the files that may call these.
 */
#ifndef HS_CORE_PUBLIC_H
#define HS_CORE_PUBLIC_H

#include "core/poly.h"

#ifdef __ARM_ARCH_7M__
void hs_public_ntt_of(hs_poly *out, const hs_poly *in);
void hs_public_inverse_ntt(hs_poly *poly);
#else
#define hs_public_ntt_of      hs_ntt_of
#define hs_public_inverse_ntt hs_inverse_ntt
#endif

static inline void hs_public_ntt(hs_poly *poly)
{
    hs_public_ntt_of(poly, poly);
}

/* hs_row_product with one more term, for verification's A z - c t1. a_row[HS_L] is a transform. */
void hs_public_row_product(hs_poly *out, const hs_poly a_row[HS_L + 1], const hs_poly v[HS_L + 1]);

#endif
