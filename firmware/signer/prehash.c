/* mu = H(tr || 1 || |ctx| || ctx || OID || PH(M)) of HashML-DSA (FIPS 204 algorithms 4 and 5). */
#include "signer/message.h"

/* 0 for an unknown function. */
static size_t digest_bytes_of(hushsign_prehash function)
{
    switch (function) {
    case HUSHSIGN_PREHASH_SHA256:
    case HUSHSIGN_PREHASH_SHAKE128:
        return 32;
    case HUSHSIGN_PREHASH_SHA512:
    case HUSHSIGN_PREHASH_SHAKE256:
        return 64;
    default:
        return 0;
    }
}

int hushsign_mu_from_digest(uint8_t mu[HUSHSIGN_MU_BYTES], const uint8_t tr[HUSHSIGN_TR_BYTES],
                            hushsign_prehash function, const uint8_t *digest, size_t digest_bytes,
                            const uint8_t *context, size_t context_bytes)
{
    if (mu == NULL || digest == NULL) {
        return HUSHSIGN_ERROR_ARGUMENT;
    }
    hushsign_mu_state state;
    const int result = hs_mu_start(&state, tr, context, context_bytes, HS_PREHASHED);
    if (result != HUSHSIGN_OK) {
        return result;
    }
    if (digest_bytes == 0 || digest_bytes != digest_bytes_of(function)) {
        return HUSHSIGN_ERROR_DIGEST;
    }
    /* 2.16.840.1.101.3.4.2.function, in DER. */
    const uint8_t oid[] = {6, 9, 0x60, 0x86, 0x48, 1, 0x65, 3, 4, 2, (uint8_t)function};
    hushsign_mu_update(&state, oid, sizeof oid);
    hushsign_mu_update(&state, digest, digest_bytes);
    hushsign_mu_final(mu, &state);
    return HUSHSIGN_OK;
}
