/* The plain profile's part of signing.
 *
 * |c s| <= beta < 2^9, so two secret polynomials share one transform as s + 2^10 s', and one
 * inverse NTT gives both products. They are numbered in the order of the checks: s2, then s1. */
#include "core/bytes.h"
#include "core/opening.h"
#include "core/pack.h"
#include "core/rounding.h"
#include "signer/profile.h"

#define PAIR_SHIFT 10
_Static_assert(HS_BETA < 1 << (PAIR_SHIFT - 1), "c s must fit its half of a pair");

/* Opens whether an OR of margins is non-negative. */
static bool open_verdict(int32_t margins, hs_reason reason)
{
    uint32_t passes = ~(uint32_t)margins >> 31;
    hs_open_shares(&passes, &passes, 1, reason);
    return passes != 0;
}

static void unpack_secret(hs_poly *fields, const hushsign_key *key, size_t index)
{
    size_t offset = index < HS_K ? HS_KEY_S2_OFFSET(index) : HS_KEY_S1_OFFSET(index - HS_K);
    hs_unpack(fields, (const uint8_t *)key->share[0] + offset, HS_ETA_BITS);
}

int hs_profile_load_key(hs_profile *profile, hushsign_key *key)
{
    int32_t margins = 0;
    for (size_t index = 0; index < HS_K + HS_L; index += 2) {
        hs_poly *pair = &profile->pairs[index / 2];
        unpack_secret(pair, key, index);
        /* An odd one out is paired with itself. */
        unpack_secret(&profile->scratch, key, index + 1 < HS_K + HS_L ? index + 1 : index);
#pragma GCC unroll 4
        for (unsigned i = 0; i < HS_N; i++) {
            int32_t first = HS_ETA - pair->coeff[i];
            int32_t second = HS_ETA - profile->scratch.coeff[i];
            margins |= (first + HS_ETA) | (second + HS_ETA);
            pair->coeff[i] = first + (second * (1 << PAIR_SHIFT));
        }
        hs_ntt(pair);
    }
    return open_verdict(margins, HS_OPEN_KEY_VALID) ? HUSHSIGN_OK : HUSHSIGN_ERROR_KEY;
}

void hs_profile_derive_nonce_seed(hs_profile *profile, hushsign_key *key, const hushsign_seed *rnd,
                                  const uint8_t mu[HUSHSIGN_MU_BYTES])
{
    hs_shake *shake = &profile->shake;
    hs_shake_init(shake, HS_SHAKE256_RATE);
    hs_shake_absorb(shake, (const uint8_t *)key->share[0], HS_SEED_BYTES);
    hs_shake_absorb(shake, (const uint8_t *)rnd->share[0], HS_SEED_BYTES);
    hs_shake_absorb(shake, mu, HUSHSIGN_MU_BYTES);
    hs_shake_finish(shake);
    hs_shake_squeeze(shake, profile->long_seed, HS_LONG_SEED_BYTES);
}

void hs_profile_sample_y(hs_profile *profile, unsigned column, uint16_t counter)
{
    uint8_t *packed = (uint8_t *)&profile->scratch;
    hs_plain_start_stream(profile, counter);
    hs_shake_squeeze(&profile->shake, packed, HS_Z_BYTES);
    hs_unpack_z(&profile->y[column], packed);
    hs_unpack_z(&profile->transformed[column], packed);
    hs_ntt(&profile->transformed[column]);
}

void hs_profile_multiply_row(hs_profile *profile, unsigned row, const hs_poly a_row[HS_L])
{
    hs_row_product(&profile->w[row], a_row, profile->transformed);
    hs_inverse_ntt(&profile->w[row]);
}

void hs_profile_decompose(hs_profile *profile, unsigned row, uint8_t w1[HS_N])
{
    int32_t *w = profile->w[row].coeff;
#pragma GCC unroll 8
    for (unsigned i = 0; i < HS_N; i++) {
        hs_parts parts = hs_decompose(hs_canonical(w[i]));
        w[i] = parts.low;
        w1[i] = (uint8_t)parts.high;
    }
    hs_open_shares((uint32_t *)w1, (uint32_t *)w1, HS_N / 4, HS_OPEN_W1);
}

void hs_profile_set_challenge(hs_profile *profile, const hs_poly *c)
{
    profile->challenge = *c;
    hs_ntt(&profile->challenge);
}

/* target += sign * c * secret[index]; returns the OR of its margins to the bound. An even index
 * computes the pair's product, and leaves the second half in scratch for the next call. */
HS_ALWAYS_INLINE int32_t add_product(hs_profile *profile, hs_poly *target, unsigned index,
                                     int32_t sign, int32_t bound)
{
    int32_t *product = profile->scratch.coeff;
    int32_t margins = 0;
    if (index % 2 == 0) {
        hs_pointwise_product(&profile->scratch, &profile->challenge, &profile->pairs[index / 2]);
        hs_inverse_ntt(&profile->scratch);
#pragma GCC unroll 4
        for (unsigned i = 0; i < HS_N; i++) {
            int32_t both = hs_centre_small(product[i]);
            int32_t second = (both + (1 << (PAIR_SHIFT - 1))) >> PAIR_SHIFT;
            int32_t sum = target->coeff[i] + (sign * (both - (second * (1 << PAIR_SHIFT))));
            product[i] = second;
            target->coeff[i] = sum;
            margins |= hs_norm_margin(sum, bound);
        }
    } else {
#pragma GCC unroll 4
        for (unsigned i = 0; i < HS_N; i++) {
            target->coeff[i] += sign * product[i];
            margins |= hs_norm_margin(target->coeff[i], bound);
        }
    }
    return margins;
}

bool hs_profile_r0_passes(hs_profile *profile, unsigned row)
{
    return open_verdict(add_product(profile, &profile->w[row], row, -1, HS_GAMMA2 - HS_BETA),
                        HS_OPEN_R0_VERDICT);
}

bool hs_profile_z_passes(hs_profile *profile, unsigned column)
{
    return open_verdict(
        add_product(profile, &profile->y[column], HS_K + column, 1, HS_GAMMA1 - HS_BETA),
        HS_OPEN_Z_VERDICT);
}

void hs_profile_open_z(hs_profile *profile, unsigned column, hs_poly *z)
{
    hs_open_shares((uint32_t *)z->coeff, (uint32_t *)profile->y[column].coeff, HS_N, HS_OPEN_Z);
}

void hs_profile_open_r0(hs_profile *profile, unsigned row, hs_poly *r0)
{
    hs_open_shares((uint32_t *)r0->coeff, (uint32_t *)profile->w[row].coeff, HS_N, HS_OPEN_R0);
}
