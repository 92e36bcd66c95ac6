/* SecUnMask: the one way a masked value becomes public. */
#ifndef HS_GADGETS_UNMASK_H
#define HS_GADGETS_UNMASK_H

#include <stdbool.h>

#include "core/opening.h"
#include "masking/plane.h"

/* Refreshes and opens `planes` planes, one hs_open_shares call each. Share 0 of each plane then
 * holds its value, and the other shares mean nothing.
 * Security: PINI at order HS_SHARES - 1, given that the value is public.
 * Draws:    8 P words a plane. */
void hs_sec_unmask(hs_plane *x, unsigned planes, hs_reason reason, hs_masks *masks);

/* Opens one bit, whether all 256 bits of x are set, as a plane whose first word is all ones or
 * zero. Destroys x. Draws: 24 P words. */
bool hs_sec_unmask_all(hs_plane *x, hs_reason reason, hs_masking *masking);

/* The same for whether no bit of x is set. */
static inline bool hs_sec_unmask_none(hs_plane *x, hs_reason reason, hs_masking *masking)
{
    hs_span_not(x, 0);
    return hs_sec_unmask_all(x, reason, masking);
}

#endif
