/* The plain profile's part of signing. */
#include "core/pack.h"
#include "core/rounding.h"
#include "signer/plain/common.h"

int hs_profile_load_key(hs_profile *profile, hushsign_key *key)
{
    int32_t margins = hs_multiplier_load(&profile->multiplier, key, &profile->scratch);
    return hs_plain_open_verdict(margins, HS_OPEN_KEY_VALID) ? HUSHSIGN_OK : HUSHSIGN_ERROR_KEY;
}

void hs_profile_sample_y(hs_profile *profile, unsigned column, uint16_t counter)
{
    uint8_t *packed = (uint8_t *)&profile->scratch;
    hs_plain_start_stream(profile, counter);
    hs_shake_squeeze(&profile->shake, packed, HS_Z_BYTES);
    hs_unpack_z(&profile->y[column], packed);
    hs_ntt_of(&profile->transformed[column], &profile->y[column]);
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
    hs_multiplier_set_challenge(&profile->multiplier, c);
}

bool hs_profile_r0_passes(hs_profile *profile, unsigned row)
{
    return hs_plain_open_verdict(
        hs_multiplier_make_r0(&profile->multiplier, &profile->w[row], row, &profile->scratch),
        HS_OPEN_R0_VERDICT);
}

bool hs_profile_z_passes(hs_profile *profile, unsigned column)
{
    return hs_plain_open_verdict(
        hs_multiplier_make_z(&profile->multiplier, &profile->y[column], column, &profile->scratch),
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
