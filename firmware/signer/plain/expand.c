/* The plain profile's key generation, as far as it is the same for either memory strategy. */
#include "core/pack.h"
#include "signer/plain/common.h"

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

void hs_plain_sample_secret(hs_profile *profile, hushsign_key *key, unsigned index, hs_poly *fields)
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

void hs_plain_fields_to_coefficients(hs_poly *poly)
{
#pragma GCC unroll 8
    for (unsigned i = 0; i < HS_N; i++) {
        poly->coeff[i] = HS_ETA - poly->coeff[i];
    }
}

void hs_plain_open_t(hs_poly *t, const hs_poly *s2_fields)
{
#pragma GCC unroll 4
    for (unsigned i = 0; i < HS_N; i++) {
        int32_t sum = hs_canonical(t->coeff[i]) + HS_ETA - s2_fields->coeff[i];
        t->coeff[i] = hs_canonical(hs_canonical(sum) - HS_Q);
    }
    hs_open_shares((uint32_t *)t->coeff, (uint32_t *)t->coeff, HS_N, HS_OPEN_T);
}
