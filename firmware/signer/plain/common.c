/* What the plain profile's key generation and signing share. It needs entropy only for seeds. */
#include "core/entropy.h"
#include "signer/profile.h"

int hs_profile_begin(hs_profile *profile, const hushsign_entropy *entropy)
{
    profile->entropy = entropy;
    return HUSHSIGN_OK;
}

int hs_profile_status(const hs_profile *profile)
{
    (void)profile;
    return HUSHSIGN_OK;
}

int hs_profile_draw_seed(hs_profile *profile, hushsign_seed *seed)
{
    return hs_entropy_read(profile->entropy, seed->share[0], HS_SEED_BYTES / 4);
}

int hs_profile_split(hs_profile *profile, hushsign_key *key)
{
    (void)profile;
    (void)key;
    return HUSHSIGN_OK;
}

void hs_plain_start_stream(hs_profile *profile, uint16_t counter)
{
    hs_shake_init(&profile->shake, HS_SHAKE256_RATE);
    hs_shake_absorb(&profile->shake, profile->long_seed, sizeof profile->long_seed);
    hs_shake_absorb(&profile->shake, (const uint8_t *)&counter, sizeof counter);
    hs_shake_finish(&profile->shake);
}
