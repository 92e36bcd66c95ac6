/* Verification that one fault cannot turn into an acceptance: two whole passes, each from its own
 * copy of the arguments. Repeating only the decisions would not do, since a forgery can be made to
 * fit a fault in the hashing or the arithmetic. As in request.c, the arguments that come on the
 * stack are volatile, and so loaded once for each pass. */
#include "signer/verify.h"

int hushsign_verify(const uint8_t *signature, size_t signature_bytes,
                    const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES], const uint8_t *message,
                    volatile size_t message_bytes, const uint8_t *volatile context,
                    volatile size_t context_bytes, hushsign_workspace *volatile workspace)
{
    const uint8_t *const volatile kept_signature = signature;
    const volatile size_t kept_bytes = signature_bytes;
    const uint8_t *const volatile kept_key = public_key;
    const uint8_t *const volatile kept_message = message;
    const volatile int first = hs_verify_message(signature, signature_bytes, public_key, message,
                                                 message_bytes, context, context_bytes, workspace);
    const volatile int second =
        hs_verify_message(kept_signature, kept_bytes, kept_key, kept_message, message_bytes,
                          context, context_bytes, workspace);
    return first == second ? second : HUSHSIGN_ERROR_FAULT;
}

int hushsign_verify_mu(const uint8_t *signature, size_t signature_bytes,
                       const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES],
                       const uint8_t mu[HUSHSIGN_MU_BYTES], hushsign_workspace *volatile workspace)
{
    const uint8_t *const volatile kept_signature = signature;
    const volatile size_t kept_bytes = signature_bytes;
    const uint8_t *const volatile kept_key = public_key;
    const uint8_t *const volatile kept_mu = mu;
    const volatile int first = hs_verify_mu(signature, signature_bytes, public_key, mu, workspace);
    const volatile int second =
        hs_verify_mu(kept_signature, kept_bytes, kept_key, kept_mu, workspace);
    return first == second ? second : HUSHSIGN_ERROR_FAULT;
}
