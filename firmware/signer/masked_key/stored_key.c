/* Reading the shares of a key, which are renewed at each use. */
#include "gadgets/compare.h"
#include "gadgets/unmask.h"
#include "signer/profile.h"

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

void hs_profile_derive_nonce_seed(hs_profile *profile, hushsign_key *key, const hushsign_seed *rnd,
                                  const uint8_t mu[HUSHSIGN_MU_BYTES])
{
    hs_masked_hash_nonce_seed(profile, key, rnd, mu);
    /* After its use, so that deriving the seed a second time also checks the renewal. */
    renew_key(profile, key, 0, HS_SEED_BYTES);
}
