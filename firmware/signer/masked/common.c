#include "core/entropy.h"
#include "masking/sharewise.h"
#include "signer/profile.h"

int hs_profile_begin(hs_profile *profile, const hushsign_entropy *entropy)
{
    return hs_masks_seed(&profile->masking.masks, entropy);
}

int hs_profile_status(const hs_profile *profile)
{
    return profile->masking.masks.status;
}

int hs_profile_draw_seed(hs_profile *profile, hushsign_seed *seed)
{
    hs_masks *const masks = &profile->masking.masks;
    HS_EACH_SHARE(i)
    {
        if (masks->status == HUSHSIGN_OK) {
            masks->status = hs_entropy_read(masks->entropy, seed->share[i], HS_SEED_BYTES / 4);
        }
    }
    return masks->status;
}

int hs_profile_split(hs_profile *profile, hushsign_key *key)
{
    hs_renew_words((uint32_t *)key->share, HUSHSIGN_SECRET_WORDS, HUSHSIGN_SECRET_WORDS,
                   &profile->masking.masks);
    return hs_profile_status(profile);
}

void hs_profile_multiply_row(hs_profile *profile, unsigned row, const hs_poly a_row[HS_L])
{
    (void)row; /* the product is used before the next one is made */
    HS_EACH_SHARE(i)
    {
        hs_row_product(&profile->poly.share[i], a_row, profile->share[i].vector);
        hs_inverse_ntt(&profile->poly.share[i]);
    }
}

void hs_masked_start_stream(hs_profile *profile, uint16_t counter)
{
    hs_masks *const masks = &profile->masking.masks;
    const uint8_t suffix[2] = {(uint8_t)counter, (uint8_t)(counter >> 8)};
    /* The seed is read for every polynomial: never twice under the same masks. */
    hs_renew_words((uint32_t *)profile->seed, HS_LONG_SEED_BYTES / 4, HS_LONG_SEED_BYTES / 4,
                   masks);
    hs_masked_shake_start(&profile->shake);
    hs_masked_shake_absorb(&profile->shake, profile->seed, HS_LONG_SEED_BYTES, HS_LONG_SEED_BYTES,
                           masks);
    hs_masked_shake_absorb_public(&profile->shake, suffix, sizeof suffix, masks);
    hs_masked_shake_finish(&profile->shake, masks);
}

void hs_masked_keep_transform(hs_profile *profile, unsigned column)
{
    HS_EACH_SHARE(i)
    {
        hs_share_copy(&profile->share[i].vector[column], &profile->poly.share[i]);
        hs_ntt(&profile->share[i].vector[column]);
    }
}
