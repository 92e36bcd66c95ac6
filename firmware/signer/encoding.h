/* The layouts of a public key and of a signature (FIPS 204 algorithms 22 and 26), and the
 * commitment hash that signing and verification share. */
#ifndef HS_SIGNER_ENCODING_H
#define HS_SIGNER_ENCODING_H

#include "core/hint.h"
#include "core/pack.h"
#include "core/shake.h"
#include "hushsign.h"

typedef struct {
    uint8_t rho[HS_SEED_BYTES];
    uint8_t t1[HS_K][HS_T1_BYTES];
} hs_public_key;

typedef struct {
    uint8_t commitment[HS_COMMITMENT_BYTES];
    uint8_t z[HS_L][HS_Z_BYTES];
    hs_hints hints;
} hs_signature;

_Static_assert(sizeof(hs_public_key) == HUSHSIGN_PUBLIC_KEY_BYTES, "public key layout");
_Static_assert(sizeof(hs_signature) == HUSHSIGN_SIGNATURE_BYTES, "signature layout");
_Static_assert(HUSHSIGN_T0_BYTES == HS_K * HS_T0_BYTES, "t0 layout");
_Static_assert(HUSHSIGN_SECRET_WORDS * 4 == HS_KEY_S2_OFFSET(HS_K), "key share layout");

/* commitment = H(mu || w1Encode(w1)), a row at a time. */

static inline void hs_commitment_init(hs_shake *shake, const uint8_t mu[HUSHSIGN_MU_BYTES])
{
    hs_shake_init(shake, HS_SHAKE256_RATE);
    hs_shake_absorb(shake, mu, HUSHSIGN_MU_BYTES);
}

static inline void hs_commitment_add_row_in(hs_shake *shake, const uint8_t w1[HS_N],
                                            uint8_t scratch[HS_W1_BYTES])
{
    hs_pack_w1(scratch, w1);
    hs_shake_absorb(shake, scratch, HS_W1_BYTES);
}

static inline void hs_commitment_add_row(hs_shake *shake, const uint8_t w1[HS_N])
{
    _Alignas(uint32_t) uint8_t packed[HS_W1_BYTES];
    hs_commitment_add_row_in(shake, w1, packed);
}

static inline void hs_commitment_final(uint8_t commitment[HS_COMMITMENT_BYTES], hs_shake *shake)
{
    hs_shake_finish(shake);
    hs_shake_squeeze(shake, commitment, HS_COMMITMENT_BYTES);
}

#endif
