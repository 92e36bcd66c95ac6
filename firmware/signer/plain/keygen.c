/* The plain profile's part of key generation. */
#include "core/opening.h"
#include "core/pack.h"
#include "signer/profile.h"

#define BLOCK_WORDS (HS_SHAKE256_RATE / 4)

void hs_profile_expand_seed(hs_profile *profile, hushsign_key *key, const hushsign_seed *xi)
{
    static const uint8_t dimensions[2] = {HS_K, HS_L};
    hs_shake *shake = &profile->shake;
    hs_shake_init(shake, HS_SHAKE256_RATE);
    hs_shake_absorb(shake, (const uint8_t *)xi->share[0], HS_SEED_BYTES);
    hs_shake_absorb(shake, dimensions, sizeof dimensions);
    hs_shake_finish(shake);
    hs_shake_squeeze(shake, key->rho, HS_SEED_BYTES);
    hs_shake_squeeze(shake, profile->long_seed, HS_LONG_SEED_BYTES);
    hs_shake_squeeze(shake, (uint8_t *)key->share[0], HS_SEED_BYTES);
    hs_open_shares((uint32_t *)key->rho, (uint32_t *)key->rho, HS_SEED_BYTES / 4, HS_OPEN_RHO);
}

/* Bit 4i is set where CoeffFromHalfByte (FIPS 204 algorithm 15) accepts nibble i. */
static uint32_t accept_bits(uint32_t nibbles)
{
    uint32_t rejected = HS_ETA == 2 ? nibbles >> 2 & nibbles >> 1 & nibbles  /* 15 */
                                    : nibbles >> 2 | nibbles >> 1 | nibbles; /* 9 to 15 */
    return ~(nibbles >> 3 & rejected) & 0x11111111;
}

/* eta - coefficient for an accepted nibble. 13/64 is close enough to 1/5 below 15. */
static int32_t field_of(uint32_t nibble)
{
    return (int32_t)(HS_ETA == 2 ? nibble - (5 * (nibble * 13 >> 6)) : nibble);
}

/* RejBoundedPoly (algorithm 31) for polynomial `index` of s1 || s2. It goes to the key, and to
 * fields as eta - coefficient. */
static void sample_secret(hs_profile *profile, hushsign_key *key, unsigned index, hs_poly *fields)
{
    int32_t *out = fields->coeff;
    const int32_t *end = out + HS_N;
    hs_plain_start_stream(profile, (uint16_t)index);
    while (out != end) {
        uint32_t block[BLOCK_WORDS];
        uint32_t accepted[BLOCK_WORDS];
        hs_shake_squeeze(&profile->shake, (uint8_t *)block, sizeof block);
        for (unsigned i = 0; i < BLOCK_WORDS; i++) {
            accepted[i] = accept_bits(block[i]);
        }
        hs_open_shares(accepted, accepted, BLOCK_WORDS, HS_OPEN_SAMPLE_ACCEPT);
        for (unsigned i = 0; i < BLOCK_WORDS && out != end; i++) {
#pragma GCC unroll 8
            for (unsigned shift = 0; shift < 32; shift += 4) {
                if (out == end) {
                    break;
                }
                *out = field_of(block[i] >> shift & 15);
                out += accepted[i] >> shift & 1;
            }
        }
    }
    hs_pack((uint8_t *)key->share[0] + HS_KEY_S1_OFFSET((size_t)index), fields, HS_ETA_BITS);
}

void hs_profile_sample_s1(hs_profile *profile, hushsign_key *key, unsigned column)
{
    hs_poly *s1 = &profile->transformed[column];
    sample_secret(profile, key, column, s1);
#pragma GCC unroll 8
    for (unsigned i = 0; i < HS_N; i++) {
        s1->coeff[i] = HS_ETA - s1->coeff[i];
    }
    hs_ntt(s1);
}

void hs_profile_open_t(hs_profile *profile, hushsign_key *key, unsigned row,
                       const hs_poly a_row[HS_L], hs_poly *t)
{
    const hs_poly *s2_fields = &profile->scratch;
    sample_secret(profile, key, HS_L + row, &profile->scratch);
    hs_row_product(t, a_row, profile->transformed);
    hs_inverse_ntt(t);
#pragma GCC unroll 4
    for (unsigned i = 0; i < HS_N; i++) {
        int32_t sum = hs_canonical(t->coeff[i]) + HS_ETA - s2_fields->coeff[i];
        t->coeff[i] = hs_canonical(hs_canonical(sum) - HS_Q);
    }
    hs_open_shares((uint32_t *)t->coeff, (uint32_t *)t->coeff, HS_N, HS_OPEN_T);
}
