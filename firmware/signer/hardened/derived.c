/* A hardened key keeps t1, against which each signature is verified before it leaves. */
#include "signer/derived.h"

#include <string.h>

#include "core/rounding.h"
#include "core/sample.h"
#include "core/wipe.h"
#include "gadgets/unmask.h"
#include "masking/slice.h"
#include "signer/hardened/checks.h"

_Static_assert(HUSHSIGN_DERIVED_WORDS == HS_K * HS_T1_BYTES / 4, "derived key layout");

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

/* Whether the masked row of t ends in the bits of t0. Under a wrong rho it is not the public t,
 * and a few such values would give s1 away, so it must not be opened to find out. */
static bool ends_in_t0(hs_profile *profile, const hs_poly *t0)
{
    hs_masking *const masking = &profile->masking;
    hs_plane *const t0_planes = profile->fields.bit;
    hs_plane *const any_differs = &masking->flag[0];
    hs_plane *const differs = &masking->flag[1];
    hs_slice(t0_planes, 0, t0, HS_T0_BITS, &masking->masks);
    hs_leave_domain();
    hs_plane_copy(any_differs, &hs_plane_zeros);
    for (unsigned k = 0; k < HS_T0_BITS; k++) {
        hs_plane_copy(differs, &masking->number.bit[k]);
        hs_span_xor(differs, differs, &t0_planes[k], (hs_span){0, 1});
        hs_plane_or(any_differs, differs, &masking->masks);
    }
    /* The same bit for every key that key generation makes. */
    return hs_sec_unmask_none(any_differs, HS_OPEN_KEY_VALID, masking);
}

/* Computes t from the shares, and checks it against the key's t0 and tr. */
static bool recompute_t1(hushsign_key *key, hs_keygen_workspace *work)
{
    hs_profile *const profile = &work->secrets.profile;
    profile->keygen.from_key = true;
    for (unsigned column = 0; column < HS_L; column++) {
        hs_profile_sample_s1(profile, key, column);
    }
    for (unsigned row = 0; row < HS_K; row++) {
        hs_expand_a_row(work->a_row, key->rho, row);
        hs_masked_compute_t(profile, key, row, work->a_row);
        hs_unpack_t0(&work->t, &key->t0[row * HS_T0_BYTES]);
        if (!ends_in_t0(profile, &work->t)) {
            return false;
        }
        hs_masked_open_t(profile, &work->t);
        for (unsigned j = 0; j < HS_N; j++) {
            work->t.coeff[j] = hs_power2round(work->t.coeff[j]).high;
        }
        hs_pack((uint8_t *)key->derived + row * HS_T1_BYTES, &work->t, HS_T1_BITS);
    }
    return hs_key_matches_tr(key);
}

int hs_derive_key(hushsign_key *key, const hs_public_key *generated, hs_keygen_workspace *work)
{
    if (generated != NULL) {
        memcpy(key->derived, generated->t1, sizeof key->derived);
    } else if (!recompute_t1(key, work)) {
        hs_wipe(key->derived, sizeof key->derived);
        return HUSHSIGN_ERROR_KEY;
    }
    return HUSHSIGN_OK;
}
