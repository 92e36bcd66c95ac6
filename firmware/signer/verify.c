/* ML-DSA.Verify (FIPS 204 algorithms 3 and 8), a row of A at a time. */
#include "signer/verify.h"

#include <string.h>

#include "signer/message.h"
#include "verify_steps.h" /* rows/ or tiny/ */

bool hs_verify_begin(hs_verify_workspace *work, const hs_signature *signature,
                     const uint8_t mu[HUSHSIGN_MU_BYTES])
{
    hs_commitment_init(&work->commitment_hash, mu);
    return hs_hints_are_canonical(&signature->hints) && hs_load_response(work, signature);
}

void hs_verify_row(hs_verify_workspace *work, const hs_signature *signature,
                   const uint8_t rho[HS_SEED_BYTES], const uint8_t packed_t1[HS_T1_BYTES],
                   unsigned row)
{
    hs_recover_row(work, signature, rho, packed_t1, row);
}

bool hs_verify_end(hs_verify_workspace *work, const hs_signature *signature)
{
    uint8_t commitment[HS_COMMITMENT_BYTES];
    hs_commitment_final(commitment, &work->commitment_hash);
    return memcmp(commitment, signature->commitment, sizeof commitment) == 0;
}

static bool is_valid(const hs_signature *signature, const hs_public_key *public_key,
                     const uint8_t mu[HUSHSIGN_MU_BYTES], hs_verify_workspace *work)
{
    if (!hs_verify_begin(work, signature, mu)) {
        return false;
    }
    for (unsigned row = 0; row < HS_K; row++) {
        hs_verify_row(work, signature, public_key->rho, public_key->t1[row], row);
    }
    return hs_verify_end(work, signature);
}

int hs_verify_mu(const uint8_t *signature, size_t signature_bytes,
                 const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES],
                 const uint8_t mu[HUSHSIGN_MU_BYTES], hushsign_workspace *workspace)
{
    if (signature == NULL || public_key == NULL || mu == NULL || workspace == NULL) {
        return HUSHSIGN_ERROR_ARGUMENT;
    }
    if (signature_bytes != HUSHSIGN_SIGNATURE_BYTES ||
        !is_valid((const hs_signature *)signature, (const hs_public_key *)public_key, mu,
                  (hs_verify_workspace *)workspace)) {
        return HUSHSIGN_ERROR_SIGNATURE;
    }
    return HUSHSIGN_OK;
}

int hs_verify_message(const uint8_t *signature, size_t signature_bytes,
                      const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES], const uint8_t *message,
                      size_t message_bytes, const uint8_t *context, size_t context_bytes,
                      hushsign_workspace *workspace)
{
    if (public_key == NULL || (HUSHSIGN_TINY_MEMORY && workspace == NULL)) {
        return HUSHSIGN_ERROR_ARGUMENT;
    }
    hs_digests on_stack;
    hs_digests *const digests = hs_room_for_digests(&on_stack, workspace);
    hushsign_hash_public_key(digests->tr, public_key);
    int result =
        hs_hash_message(digests->mu, digests->tr, message, message_bytes, context, context_bytes);
    if (result != HUSHSIGN_OK) {
        return result;
    }
    return hs_verify_mu(signature, signature_bytes, public_key, digests->mu, workspace);
}
