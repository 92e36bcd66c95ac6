/* Hashing a message to its representative mu. */
#ifndef HS_SIGNER_MESSAGE_H
#define HS_SIGNER_MESSAGE_H

#include "hushsign.h"

typedef struct {
    uint8_t tr[HUSHSIGN_TR_BYTES];
    uint8_t mu[HUSHSIGN_MU_BYTES];
} hs_digests;

/* The first byte of M'. */
typedef enum {
    HS_PURE = 0,
    HS_PREHASHED = 1
} hs_mu_domain;

/* hushsign_mu_init for either kind of signature. */
HUSHSIGN_MUST_CHECK int hs_mu_start(hushsign_mu_state *state, const uint8_t tr[HUSHSIGN_TR_BYTES],
                                    const uint8_t *context, size_t context_bytes,
                                    hs_mu_domain domain);

/* mu of a whole message, after checking the caller's pointers and the context's length. */
HUSHSIGN_MUST_CHECK int hs_hash_message(uint8_t mu[HUSHSIGN_MU_BYTES],
                                        const uint8_t tr[HUSHSIGN_TR_BYTES], const uint8_t *message,
                                        size_t message_bytes, const uint8_t *context,
                                        size_t context_bytes);

#endif
