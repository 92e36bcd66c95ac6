/* mu = H(tr || 1 || |ctx| || ctx || OID || PH(M)) of HashML-DSA (FIPS 204 algorithms 4 and 5). */
#include "core/shake.h"
#include "hushsign.h"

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
    if (mu == NULL || tr == NULL || digest == NULL || (context == NULL && context_bytes > 0)) {
        return HUSHSIGN_ERROR_ARGUMENT;
    }
    if (context_bytes > HUSHSIGN_MAX_CONTEXT_BYTES) {
        return HUSHSIGN_ERROR_CONTEXT;
    }
    if (digest_bytes == 0 || digest_bytes != digest_bytes_of(function)) {
        return HUSHSIGN_ERROR_DIGEST;
    }
    const uint8_t header[] = {1, (uint8_t)context_bytes};
    /* 2.16.840.1.101.3.4.2.function, in DER. */
    const uint8_t oid[] = {6, 9, 0x60, 0x86, 0x48, 1, 0x65, 3, 4, 2, (uint8_t)function};
    hs_shake shake;
    hs_shake_init(&shake, HS_SHAKE256_RATE);
    hs_shake_absorb(&shake, tr, HUSHSIGN_TR_BYTES);
    hs_shake_absorb(&shake, header, sizeof header);
    hs_shake_absorb(&shake, context, context_bytes);
    hs_shake_absorb(&shake, oid, sizeof oid);
    hs_shake_absorb(&shake, digest, digest_bytes);
    hs_shake_finish(&shake);
    hs_shake_squeeze(&shake, mu, HUSHSIGN_MU_BYTES);
    return HUSHSIGN_OK;
}
