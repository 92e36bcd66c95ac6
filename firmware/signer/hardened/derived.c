/* A hardened key keeps t1, against which each signature is verified before it leaves. */
#include "signer/derived.h"

#include <string.h>

#include "signer/hardened/checks.h"

_Static_assert(HS_K *HS_T1_BYTES == 4 * HUSHSIGN_DERIVED_WORDS, "derived key layout");

bool hs_key_matches_tr(const hushsign_key *key)
{
    uint8_t tr[HUSHSIGN_TR_BYTES];
    hs_shake shake;
    hs_shake_init(&shake, HS_SHAKE256_RATE);
    hs_shake_absorb(&shake, key->rho, sizeof key->rho);
    hs_shake_absorb(&shake, (const uint8_t *)key->derived, sizeof key->derived);
    hs_shake_finish(&shake);
    hs_shake_squeeze(&shake, tr, sizeof tr);
    return memcmp(tr, key->tr, sizeof tr) == 0;
}

/* Computes t from the shares, and checks it against the key's t0 and tr. */
static int recompute_t1(hushsign_key *key, hs_keygen_workspace *work)
{
    hs_profile *const profile = &work->secrets.profile;
    uint8_t *const t1 = (uint8_t *)key->derived;
    uint8_t recomputed[HS_T0_BYTES];
    profile->keygen.from_key = true;
    for (unsigned column = 0; column < HS_L; column++) {
        hs_profile_sample_s1(profile, key, column);
    }
    for (unsigned row = 0; row < HS_K; row++) {
        hs_derive_t(&t1[row * HS_T1_BYTES], recomputed, key, row, work);
        if (memcmp(recomputed, &key->t0[row * HS_T0_BYTES], HS_T0_BYTES) != 0) {
            return HUSHSIGN_ERROR_KEY;
        }
    }
    return hs_key_matches_tr(key) ? HUSHSIGN_OK : HUSHSIGN_ERROR_KEY;
}

int hs_derive_key(hushsign_key *key, const hs_public_key *generated, hs_keygen_workspace *work)
{
    if (generated == NULL) {
        return recompute_t1(key, work);
    }
    memcpy(key->derived, generated->t1, sizeof key->derived);
    return HUSHSIGN_OK;
}
