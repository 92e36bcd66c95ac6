/* Verification, which unchecked/verify.c or hardened/verify.c offers as the public functions. */
#ifndef HS_SIGNER_VERIFY_H
#define HS_SIGNER_VERIFY_H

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

/* Leaves A z - c t1 2^13 in work->row[0] and w1 in work->w1. The rest of work->row is then free. */
void hs_verify_row(hs_verify_workspace *work, const hs_signature *signature,
                   const uint8_t rho[HS_SEED_BYTES], const uint8_t packed_t1[HS_T1_BYTES],
                   unsigned row);

/* Whether the rows hash to the signature's commitment. */
HUSHSIGN_MUST_CHECK bool hs_verify_end(hs_verify_workspace *work, const hs_signature *signature);

#endif
