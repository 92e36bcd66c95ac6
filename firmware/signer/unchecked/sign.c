/* The signing functions of the profiles without fault checks. */
#include "signer/sign.h"

#include "signer/cleanup.h"
#include "signer/message.h"

int hushsign_sign_mu_expanded(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES], hushsign_key *key,
                              const hushsign_matrix *matrix, const uint8_t mu[HUSHSIGN_MU_BYTES],
                              const hushsign_seed *rnd, const hushsign_entropy *entropy,
                              hushsign_workspace *workspace)
{
    int result = HUSHSIGN_ERROR_ARGUMENT;
    if (signature != NULL && key != NULL && mu != NULL && workspace != NULL) {
        hs_sign_workspace *work = &hs_workspace_of(workspace)->sign;
        work->matrix = matrix;
        result = hs_sign((hs_signature *)signature, key, mu, rnd, entropy, work);
        hs_wipe_secrets_to(workspace, HS_TINY_SIGNING_DEPTH);
    }
    return hs_discard_on_error(result < 0 ? result : HUSHSIGN_OK, signature,
                               HUSHSIGN_SIGNATURE_BYTES);
}

int hushsign_sign_mu(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES], hushsign_key *key,
                     const uint8_t mu[HUSHSIGN_MU_BYTES], const hushsign_seed *rnd,
                     const hushsign_entropy *entropy, hushsign_workspace *workspace)
{
    return hushsign_sign_mu_expanded(signature, key, NULL, mu, rnd, entropy, workspace);
}

int hs_sign_message(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES], hushsign_key *key,
                    const uint8_t *message, size_t message_bytes, const uint8_t *context,
                    size_t context_bytes, const hushsign_seed *rnd, const hushsign_entropy *entropy,
                    hushsign_workspace *workspace)
{
    uint8_t mu[HUSHSIGN_MU_BYTES];
    int result = HUSHSIGN_ERROR_ARGUMENT;
    if (key != NULL) {
        result = hs_hash_message(mu, key->tr, message, message_bytes, context, context_bytes);
    }
    if (result != HUSHSIGN_OK) {
        return hs_discard_on_error(result, signature, HUSHSIGN_SIGNATURE_BYTES);
    }
    return hushsign_sign_mu(signature, key, mu, rnd, entropy, workspace);
}

int hushsign_sign(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES], hushsign_key *key,
                  const uint8_t *message, size_t message_bytes, const uint8_t *context,
                  size_t context_bytes, const hushsign_entropy *entropy,
                  hushsign_workspace *workspace)
{
    return hs_sign_message(signature, key, message, message_bytes, context, context_bytes, NULL,
                           entropy, workspace);
}

int hushsign_sign_deterministic(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES], hushsign_key *key,
                                const uint8_t *message, size_t message_bytes,
                                const uint8_t *context, size_t context_bytes,
                                const hushsign_entropy *entropy, hushsign_workspace *workspace)
{
    static const hushsign_seed zero_rnd;
    return hs_sign_message(signature, key, message, message_bytes, context, context_bytes,
                           &zero_rnd, entropy, workspace);
}
