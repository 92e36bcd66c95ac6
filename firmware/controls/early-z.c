/* Lab control: opens z before the r0 check. The signature stays right and pinned traces stay quiet,
 * so only the test of what gets opened can catch it. */
#include "signer/masked/signing.h"

bool __real_hs_profile_r0_passes(hs_profile *profile, unsigned row);

static void copy_planes(hs_sliced *to, const hs_sliced *from)
{
    for (unsigned k = 0; k < HS_Z_BITS; k++) {
        hs_plane_copy(&to->bit[k], &from->bit[k]);
    }
}

bool __wrap_hs_profile_r0_passes(hs_profile *profile, unsigned row)
{
    static hs_sliced y;
    static hs_poly z;
    if (row == 0) {
        copy_planes(&y, hs_masked_z(profile, 0));
        if (hs_profile_z_passes(profile, 0)) {
            hs_profile_open_z(profile, 0, &z);
        }
        copy_planes(hs_masked_z(profile, 0), &y);
    }
    return __real_hs_profile_r0_passes(profile, row);
}
