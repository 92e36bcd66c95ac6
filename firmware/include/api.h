/* pqm4's signature interface, for existing harnesses.
 *
 * Here the private key is one FIPS 204 byte string, so every call handles it in the clear before
 * masking it. Use hushsign.h wherever side channels matter. The workspace is on the stack. */
#ifndef HUSHSIGN_API_H
#define HUSHSIGN_API_H

#include "hushsign.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CRYPTO_PUBLICKEYBYTES HUSHSIGN_PUBLIC_KEY_BYTES
#define CRYPTO_SECRETKEYBYTES HUSHSIGN_SECRET_KEY_BYTES
#define CRYPTO_BYTES          HUSHSIGN_SIGNATURE_BYTES
#define CRYPTO_ALGNAME        HUSHSIGN_ALGORITHM

/* The caller supplies this; it returns 0 on success. The first call of an operation draws the 32
 * bytes of xi or rnd, and later calls draw masks. */
int randombytes(uint8_t *out, size_t bytes);

/* Each returns 0 or a negative hushsign_error. */
int crypto_sign_keypair(uint8_t *pk, uint8_t *sk);
int crypto_sign_signature_ctx(uint8_t *sig, size_t *siglen, const uint8_t *m, size_t mlen,
                              const uint8_t *ctx, size_t ctxlen, const uint8_t *sk);
int crypto_sign_verify_ctx(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                           const uint8_t *ctx, size_t ctxlen, const uint8_t *pk);

#ifdef __cplusplus
}
#endif

#endif
