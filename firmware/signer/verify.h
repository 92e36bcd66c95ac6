/* Verification, which unchecked/verify.c or hardened/verify.c offers as the public functions. */
#ifndef HS_SIGNER_VERIFY_H
#define HS_SIGNER_VERIFY_H

#include "core/rounding.h"
#include "signer/encoding.h"
#include "signer/workspace.h"

/* One pass of hushsign_verify and of hushsign_verify_mu. */
HUSHSIGN_MUST_CHECK int hs_verify_message(const uint8_t *signature, size_t signature_bytes,
                                          const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES],
                                          const uint8_t *message, size_t message_bytes,
                                          const uint8_t *context, size_t context_bytes,
                                          hushsign_workspace *workspace);
HUSHSIGN_MUST_CHECK int hs_verify_mu(const uint8_t *signature, size_t signature_bytes,
                                     const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES],
                                     const uint8_t mu[HUSHSIGN_MU_BYTES],
                                     hushsign_workspace *workspace);

/* The steps of a pass. The first is false if the hints are malformed or z is too large. */
HUSHSIGN_MUST_CHECK bool hs_verify_begin(hs_verify_workspace *work, const hs_signature *signature,
                                         const uint8_t mu[HUSHSIGN_MU_BYTES]);

/* Hashes a row of w1. verify_steps.h says what it leaves in the workspace. */
void hs_verify_row(hs_verify_workspace *work, const hs_signature *signature,
                   const uint8_t rho[HS_SEED_BYTES], const uint8_t packed_t1[HS_T1_BYTES],
                   unsigned row);

/* Whether the rows hash to the signature's commitment. */
HUSHSIGN_MUST_CHECK bool hs_verify_end(hs_verify_workspace *work, const hs_signature *signature);

static inline bool hs_z_is_in_range(const hs_poly *z)
{
    int32_t margins = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < HS_N; i++) {
        margins |= hs_norm_margin(z->coeff[i], HS_GAMMA1 - HS_BETA);
    }
    return margins >= 0;
}

/* c to -2^13 c, the factor of t1. */
static inline void hs_scale_challenge(hs_poly *c)
{
    for (unsigned i = 0; i < HS_N; i++) {
        c->coeff[i] *= -(1 << HS_T0_BITS);
    }
}

#endif
