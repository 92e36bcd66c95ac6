/* The verification functions of the profiles without fault checks. */
#include "signer/verify.h"

int hushsign_verify(const uint8_t *signature, size_t signature_bytes,
                    const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES], const uint8_t *message,
                    size_t message_bytes, const uint8_t *context, size_t context_bytes,
                    hushsign_workspace *workspace)
{
    return hs_verify_message(signature, signature_bytes, public_key, message, message_bytes,
                             context, context_bytes, workspace);
}

int hushsign_verify_mu(const uint8_t *signature, size_t signature_bytes,
                       const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES],
                       const uint8_t mu[HUSHSIGN_MU_BYTES], hushsign_workspace *workspace)
{
    return hs_verify_mu(signature, signature_bytes, public_key, mu, workspace);
}
