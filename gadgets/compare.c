#include "gadgets/compare.h"

#include "gadgets/unmask.h"
#include "masking/convert.h"
#include "masking/sharewise.h"

void hs_sec_above(hs_plane *above, const hs_plane *x, unsigned bits, uint32_t bound,
                  hs_masks *masks)
{
    if (bound >= (1U << bits) - 1) {
        hs_plane_copy(above, &hs_plane_zeros);
        return;
    }
    /* After bit k, `above` compares the low k + 1 bits. Nothing exceeds a run of ones. */
    unsigned k = (unsigned)__builtin_ctz(~bound);
    hs_plane_copy(above, &x[k]);
    while (++k < bits) {
        if (bound >> k & 1) {
            hs_plane_and(above, &x[k], masks);
        } else {
            hs_plane_or(above, &x[k], masks);
        }
    }
}

bool hs_sec_leq(const hs_plane *x, unsigned bits, uint32_t bound, hs_reason reason,
                hs_masking *masking)
{
    hs_plane *const above = &masking->flag[0];
    hs_sec_above(above, x, bits, bound, &masking->masks);
    return hs_sec_unmask_none(above, reason, masking);
}

bool hs_sec_exceeds(const hs_plane *x, unsigned bits, uint32_t bound, hs_reason reason,
                    hs_masking *masking)
{
    hs_plane *const above = &masking->flag[0];
    hs_sec_above(above, x, bits, bound, &masking->masks);
    return hs_sec_unmask_all(above, reason, masking);
}

void hs_sec_outside(hs_plane *outside, hs_arith_poly *x, uint32_t below, uint32_t above,
                    hs_masking *masking)
{
    hs_share_scale(&x->share[0], 1, (int32_t)below, &masking->masks);
    hs_leave_domain();
    hs_a2b(&masking->number, x, masking);
    hs_sec_above(outside, masking->number.bit, HS_Q_BITS, below + above, &masking->masks);
}

bool hs_sec_bound_check(hs_arith_poly *x, uint32_t below, uint32_t above, hs_reason reason,
                        hs_masking *masking)
{
    hs_plane *const outside = &masking->flag[0];
    hs_sec_outside(outside, x, below, above, masking);
    return hs_sec_unmask_none(outside, reason, masking);
}
