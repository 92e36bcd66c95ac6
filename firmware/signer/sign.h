/* The signing loop, which unchecked/sign.c or hardened/sign.c offers as the public functions. */
#ifndef HS_SIGNER_SIGN_H
#define HS_SIGNER_SIGN_H

#include "signer/encoding.h"
#include "signer/workspace.h"

/* A valid key is rejected this often with probability below 2^-256 (FIPS 204 appendix C). */
#define HS_MAX_ATTEMPTS 1000

/* Each nonce mode has counters of its own. Otherwise deterministic signatures of one message in two
 * modes could have one column of y under two challenges, which gives that column of s1 away. */
#define HS_COUNTERS_A_MODE (1 << 14)
#define HS_FIRST_COUNTER   (HS_COUNTERS_A_MODE * (HUSHSIGN_NONCE_ALT_Z + 2 * HUSHSIGN_NONCE_ALT_R0))
_Static_assert(HS_MAX_ATTEMPTS <= HS_COUNTERS_A_MODE / HS_L,
               "ExpandMask's counter must not repeat");

static inline uint16_t hs_mask_counter(unsigned attempt, unsigned column)
{
    return (uint16_t)(HS_FIRST_COUNTER + (attempt * HS_L) + column);
}

/* Returns the number of the accepted attempt, from 0, or an error. The caller sets work->matrix
 * first and wipes afterwards. With a NULL rnd, it is drawn from the entropy source. */
HUSHSIGN_MUST_CHECK int hs_sign(hs_signature *signature, hushsign_key *key,
                                const uint8_t mu[HUSHSIGN_MU_BYTES], const hushsign_seed *rnd,
                                const hushsign_entropy *entropy, hs_sign_workspace *work);

/* hushsign_sign with a given rnd, or NULL. */
HUSHSIGN_MUST_CHECK int hs_sign_message(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES],
                                        hushsign_key *key, const uint8_t *message,
                                        size_t message_bytes, const uint8_t *context,
                                        size_t context_bytes, const hushsign_seed *rnd,
                                        const hushsign_entropy *entropy,
                                        hushsign_workspace *workspace);

#endif
