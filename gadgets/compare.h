/* Comparisons with public bounds: SecLeq and SecBoundCheck, on 256 coefficients at once.
 * Security: PINI at order HS_SHARES - 1. Those that return a bool open that one bit, and never
 *           which coefficient failed or on which side.
 * Draws:    8 P words per bit of the bound above its lowest zero bit. */
#ifndef HS_GADGETS_COMPARE_H
#define HS_GADGETS_COMPARE_H

#include <stdbool.h>

#include "core/opening.h"
#include "masking/plane.h"

/* above = (x > bound), for the unsigned number in `bits` <= 24 planes. Aliasing: none. */
void hs_sec_above(hs_plane *above, const hs_plane *x, unsigned bits, uint32_t bound,
                  hs_masks *masks);

/* SecLeq: whether x <= bound everywhere. */
bool hs_sec_leq(const hs_plane *x, unsigned bits, uint32_t bound, hs_reason reason,
                hs_masking *masking);

/* Whether x > bound everywhere. */
bool hs_sec_exceeds(const hs_plane *x, unsigned bits, uint32_t bound, hs_reason reason,
                    hs_masking *masking);

/* outside = not (-below <= x <= above mod q), for below + above < q.
 * Shares of x lie in [0, q) and are destroyed. Also draws what one A2B does. */
void hs_sec_outside(hs_plane *outside, hs_arith_poly *x, uint32_t below, uint32_t above,
                    hs_masking *masking);

/* SecBoundCheck: whether no coefficient is outside. */
bool hs_sec_bound_check(hs_arith_poly *x, uint32_t below, uint32_t above, hs_reason reason,
                        hs_masking *masking);

#endif
