/* Signing on shares. y and w0 stay bitsliced, and c*s needs only HS_SMALL_BITS bits, so both norm
 * checks are a short conversion, one addition and a comparison, with no arithmetic mod q. */
#include "gadgets/compare.h"
#include "gadgets/decompose.h"
#include "gadgets/unmask.h"
#include "masking/adder.h"
#include "masking/convert.h"
#include "masking/sharewise.h"
#include "masking/slice.h"
#include "signer/profile.h"

int hs_profile_load_key(hs_profile *profile, hushsign_key *key)
{
    hs_masked_signing *const state = &profile->signing;
    hs_masking *const masking = &profile->masking;
    hs_sliced *const fields = &state->z[0];
    hs_plane *const malformed = &masking->flag[0];
    hs_plane *const too_large = &masking->flag[1];
    const int status = hs_profile_split(profile, key); /* splitting again renews the shares */
    if (status != HUSHSIGN_OK) {
        return status;
    }
    hs_plane_copy(malformed, &hs_plane_zeros);
    for (unsigned index = 0; index < HS_L + HS_K; index++) {
        hs_sec_unpack(fields, (const uint8_t *)key->share + HS_KEY_S1_OFFSET(index),
                      sizeof key->share[0], HS_ETA_BITS, &profile->poly);
        hs_sec_above(too_large, fields->bit, HS_ETA_BITS, 2 * HS_ETA, &masking->masks);
        hs_plane_or(malformed, too_large, &masking->masks);
        hs_b2a_small(index < HS_L ? &state->minus_s1[index] : &state->s2[index - HS_L],
                     index < HS_L ? -1 : 1, HS_ETA, fields->bit, HS_ETA_BITS, masking);
    }
    /* The same bit for every key that key generation makes. */
    return hs_sec_unmask_none(malformed, HS_OPEN_KEY_VALID, masking) ? HUSHSIGN_OK
                                                                     : HUSHSIGN_ERROR_KEY;
}

void hs_profile_derive_nonce_seed(hs_profile *profile, const hushsign_key *key,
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

void hs_profile_sample_y(hs_profile *profile, unsigned column, uint16_t counter)
{
    hs_masked_signing *const state = &profile->signing;
    hs_masks *const masks = &profile->masking.masks;
    hs_masked_start_stream(profile, counter);
    hs_masked_shake_squeeze(&profile->shake, &state->stream, HS_Z_BYTES, HS_Z_BYTES, masks);
    hs_sec_sample_modp(&profile->poly, &state->z[column], &state->stream, &profile->masking);
    hs_masked_keep_transform(profile, column);
}

void hs_profile_decompose(hs_profile *profile, unsigned row, uint8_t w1[HS_N])
{
    hs_sec_decompose(w1, &profile->signing.r0[row], &profile->poly, &profile->masking);
}

void hs_profile_set_challenge(hs_profile *profile, const hs_poly *c)
{
    hs_sparse_from_poly(&profile->signing.challenge, c);
}

/* x += beta + c*s mod 2^bits, with s renewed first. */
static void add_product(hs_profile *profile, hs_plane *x, unsigned bits, hs_small_poly *s)
{
    hs_masked_signing *const state = &profile->signing;
    hs_masking *const masking = &profile->masking;
    hs_addend product;
    hs_renew_small(s, &masking->masks);
    HS_EACH_SHARE(i)
    {
        hs_sparse_multiply(&state->product.share[i], i == 0 ? HS_BETA : 0, &state->challenge,
                           &s->share[i], &profile->share[i].rotations);
    }
    hs_a2b_small(&masking->number, &state->product, masking);
    hs_addend_number(&product, masking->number.bit, HS_SMALL_BITS);
    hs_add(x, &product, bits, HS_ALL_SHARES, masking);
}

/* |v| < gamma - beta exactly when 2 beta < gamma + beta - v < 2 gamma. Both verdicts may be public
 * because the number of rejected values does not depend on c*s. */
bool hs_profile_r0_passes(hs_profile *profile, unsigned row)
{
    _Static_assert(2 * HS_GAMMA2 + 2 * HS_BETA < 1 << HS_W0_BITS, "the sum must not wrap");
    hs_plane *const r0 = hs_w0_planes(&profile->signing.r0[row]);
    add_product(profile, r0, HS_W0_BITS, &profile->signing.s2[row]);
    return hs_sec_between(r0, HS_W0_BITS, 2 * HS_BETA, 2 * HS_GAMMA2 - 1, HS_OPEN_R0_VERDICT,
                          &profile->masking);
}

/* A sum of 2 gamma1 or more wraps to less than 2 beta, and fails as it should. */
bool hs_profile_z_passes(hs_profile *profile, unsigned column)
{
    hs_plane *const z = profile->signing.z[column].bit;
    add_product(profile, z, HS_Z_BITS, &profile->signing.minus_s1[column]);
    return hs_sec_between(z, HS_Z_BITS, 2 * HS_BETA, 2 * HS_GAMMA1 - 1, HS_OPEN_Z_VERDICT,
                          &profile->masking);
}

static void open_checked(hs_profile *profile, hs_poly *out, hs_plane *x, unsigned bits,
                         int32_t gamma, hs_reason reason)
{
    hs_sec_unmask(x, bits, reason, &profile->masking.masks);
    hs_unslice(out, x, 0, bits);
    hs_share_subtract_from(out, gamma + HS_BETA);
}

/* Every check has passed: z is part of the signature. */
void hs_profile_open_z(hs_profile *profile, unsigned column, hs_poly *z)
{
    open_checked(profile, z, profile->signing.z[column].bit, HS_Z_BITS, HS_GAMMA1, HS_OPEN_Z);
}

/* Every check has passed: r0 follows from A z - c t. */
void hs_profile_open_r0(hs_profile *profile, unsigned row, hs_poly *r0)
{
    open_checked(profile, r0, hs_w0_planes(&profile->signing.r0[row]), HS_W0_BITS, HS_GAMMA2,
                 HS_OPEN_R0);
}
