/* SecDecompose: w = 2 gamma2 w1 + w0 mod q, with w1 opened and w0 masked (FIPS 204 alg. 36). */
#ifndef HS_GADGETS_DECOMPOSE_H
#define HS_GADGETS_DECOMPOSE_H

#include "masking/plane.h"

/* gamma2 - w0 lies in [0, 2 gamma2], and fills the planes above those that held w1. */
enum {
    HS_W0_BITS = HS_GAMMA2 > 1 << 17 ? 19 : 18
};

static inline hs_plane *hs_w0_planes(hs_sliced *w0)
{
    return &w0->bit[HS_W1_BITS];
}

/* hs_w0_planes(w0) holds gamma2 - w0. Shares of w lie in (-q, q) and are destroyed.
 * Security: PINI at order HS_SHARES - 1, given that w1 is public.
 * Draws:    one A2B and the opening of w1; for gamma2 = (q - 1) / 88, 600 P words more. */
void hs_sec_decompose(uint8_t w1[HS_N], hs_sliced *w0, hs_arith_poly *w, hs_masking *masking);

#endif
