/* What every profile with a masked key does alike. */
#include "core/entropy.h"
#include "gadgets/compare.h"
#include "gadgets/unmask.h"
#include "masking/sharewise.h"
#include "order.h"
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

static void renew_key(hs_profile *profile, hushsign_key *key, size_t offset, size_t bytes)
{
    hs_renew_words((uint32_t *)key->share + offset / 4, HUSHSIGN_SECRET_WORDS, bytes / 4,
                   &profile->masking.masks);
}

int hs_profile_split(hs_profile *profile, hushsign_key *key)
{
    renew_key(profile, key, 0, sizeof key->share[0]);
    return hs_profile_status(profile);
}

void hs_masked_read_secret(hs_profile *profile, hushsign_key *key, unsigned index)
{
    const hs_packed packed = {(uint32_t *)key->share + HS_KEY_S1_OFFSET(index) / 4,
                              HUSHSIGN_SECRET_WORDS};
    renew_key(profile, key, HS_KEY_S1_OFFSET(index), HS_ETA_BYTES);
    hs_sec_unpack(&profile->fields, packed, HS_ETA_BITS, &profile->poly, &profile->masking.masks);
}

int hs_masked_read_key(hs_profile *profile, hushsign_key *key,
                       void (*use)(hs_profile *, hushsign_key *, unsigned index))
{
    hs_masking *const masking = &profile->masking;
    hs_plane *const malformed = &masking->flag[0];
    hs_plane *const too_large = &masking->flag[1];
    hs_plane_copy(malformed, &hs_plane_zeros);
    for (unsigned index = 0; index < HS_SECRETS; index++) {
        hs_masked_read_secret(profile, key, index);
        hs_sec_above(too_large, profile->fields.bit, HS_ETA_BITS, 2 * HS_ETA, &masking->masks);
        hs_plane_or(malformed, too_large, &masking->masks);
        use(profile, key, index);
    }
    /* The same bit for every key that key generation makes. */
    return hs_sec_unmask_none(malformed, HS_OPEN_KEY_VALID, masking) ? HUSHSIGN_OK
                                                                     : HUSHSIGN_ERROR_KEY;
}

void hs_masked_hash_nonce_seed(hs_profile *profile, const hushsign_key *key,
                               const hushsign_seed *rnd, const uint8_t mu[HUSHSIGN_MU_BYTES])
{
    hs_masked_keccak *const shake = &profile->shake;
    hs_masks *const masks = &profile->masking.masks;
    hs_masked_shake_start(shake);
    hs_masked_shake_absorb(shake, key->share, sizeof key->share[0], HS_SEED_BYTES, masks);
    hs_masked_shake_absorb(shake, rnd->share, sizeof rnd->share[0], HS_SEED_BYTES, masks);
    hs_masked_shake_absorb_public(shake, mu, HUSHSIGN_MU_BYTES, masks);
    hs_masked_shake_finish(shake, masks);
    hs_masked_shake_squeeze(shake, profile->seed, HS_LONG_SEED_BYTES, HS_LONG_SEED_BYTES, masks);
}

void hs_profile_derive_nonce_seed(hs_profile *profile, hushsign_key *key, const hushsign_seed *rnd,
                                  const uint8_t mu[HUSHSIGN_MU_BYTES])
{
    hs_masked_hash_nonce_seed(profile, key, rnd, mu);
    /* After its use, so that deriving the seed a second time also checks the renewal. */
    renew_key(profile, key, 0, HS_SEED_BYTES);
}

void hs_masked_absorb_stream_input(hs_profile *profile, uint16_t counter)
{
    hs_masks *const masks = &profile->masking.masks;
    const uint8_t suffix[2] = {(uint8_t)counter, (uint8_t)(counter >> 8)};
    hs_masked_shake_absorb(&profile->shake, profile->seed, HS_LONG_SEED_BYTES, HS_LONG_SEED_BYTES,
                           masks);
    hs_masked_shake_absorb_public(&profile->shake, suffix, sizeof suffix, masks);
    hs_masked_shake_finish(&profile->shake, masks);
}

void hs_masked_start_stream(hs_profile *profile, uint16_t counter)
{
    /* The seed is read for every polynomial: never twice under the same masks. */
    hs_renew_words((uint32_t *)profile->seed, HS_LONG_SEED_WORDS, HS_LONG_SEED_WORDS,
                   &profile->masking.masks);
    hs_masked_shake_start(&profile->shake);
    hs_masked_absorb_stream_input(profile, counter);
}

void hs_masked_keep_transform(hs_profile *profile, unsigned column)
{
    hs_masks *const masks = &profile->masking.masks;
    HS_EACH_SHARE(i)
    {
        hs_share_ntt_of(&profile->share[i].vector[column], &profile->poly.share[i], masks);
    }
}

void hs_masked_multiply(hs_profile *profile, const hs_poly a_row[HS_L])
{
    hs_masks *const masks = &profile->masking.masks;
    HS_EACH_SHARE(i)
    {
        hs_share_row_product(&profile->poly.share[i], a_row, profile->share[i].vector, masks);
        hs_share_inverse_ntt(&profile->poly.share[i], masks);
    }
}
