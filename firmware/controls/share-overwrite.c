/* Lab control: one instruction loads share 1 of a plane of y over share 0, and nothing else leaks.
 */
#include "signer/masked/signing.h"

void __real_hs_profile_set_challenge(hs_profile *profile, const hs_poly *c);

void __wrap_hs_profile_set_challenge(hs_profile *profile, const hs_poly *c)
{
    const hs_plane *const y = hs_masked_z(profile, 0)->bit;
    for (unsigned g = 0; g < HS_PLANE_WORDS; g++) {
        /* The public loads keep the shares apart on the bus. */
        __asm__ volatile("ldr r2, %0\n\t"
                         "ldr r3, %2\n\t"
                         "ldr r2, %1\n\t"
                         "ldr r2, %2"
                         :
                         : "m"(y->share[0][g]), "m"(y->share[1][g]), "m"(c->coeff[0])
                         : "r2", "r3");
    }
    __real_hs_profile_set_challenge(profile, c);
}
