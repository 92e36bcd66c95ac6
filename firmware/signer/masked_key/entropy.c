/* The mask generator of an operation, and the secrets that come straight from the entropy source.
 */
#include "core/entropy.h"

#include "signer/profile.h"

int hs_profile_begin(hs_profile *profile, const hushsign_entropy *entropy)
{
    return hs_masks_seed(&profile->masking.masks, entropy);
}

int hs_profile_status(const hs_profile *profile)
{
    return profile->masking.masks.status;
}

void hs_masked_draw_shares(hs_profile *profile, uint32_t *first, size_t stride, size_t words,
                           unsigned shares)
{
    hs_masks *const masks = &profile->masking.masks;
    HS_EACH_SHARE(i)
    {
        if (i < shares && masks->status == HUSHSIGN_OK) {
            masks->status = hs_entropy_read(masks->entropy, first + (i * stride), words);
        }
    }
}

int hs_profile_draw_seed(hs_profile *profile, hushsign_seed *seed)
{
    const size_t words = HS_SEED_BYTES / 4;
    hs_masked_draw_shares(profile, (uint32_t *)seed->share, words, words, HS_SHARES);
    return hs_profile_status(profile);
}
