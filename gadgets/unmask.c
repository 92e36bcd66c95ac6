#include "gadgets/unmask.h"

void hs_sec_unmask(hs_plane *x, unsigned planes, hs_reason reason, hs_masks *masks)
{
    for (unsigned k = 0; k < planes; k++) {
        uint32_t *const shares = (uint32_t *)&x[k];
        hs_plane_refresh(&x[k], masks);
        hs_open_shares(shares, shares, HS_PLANE_WORDS, reason);
        hs_leave_domain();
    }
}

bool hs_sec_unmask_all(hs_plane *x, hs_reason reason, hs_masking *masking)
{
    hs_plane *const all = &masking->link[0];
    hs_plane_all(all, x, &masking->masks);
    hs_sec_unmask(all, 1, reason, &masking->masks);
    return all->share[0][0] != 0;
}
