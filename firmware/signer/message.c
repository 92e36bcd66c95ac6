/* tr = H(pk) and mu = H(tr || 0 || |ctx| || ctx || M) (FIPS 204 algorithms 2 and 7). */
#include "signer/message.h"

#include "core/shake.h"

_Static_assert(sizeof(hs_shake) == sizeof(hushsign_mu_state), "mu state size");

void hushsign_hash_public_key(uint8_t tr[HUSHSIGN_TR_BYTES],
                              const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES])
{
    hs_shake shake;
    hs_shake_init(&shake, HS_SHAKE256_RATE);
    hs_shake_absorb(&shake, public_key, HUSHSIGN_PUBLIC_KEY_BYTES);
    hs_shake_finish(&shake);
    hs_shake_squeeze(&shake, tr, HUSHSIGN_TR_BYTES);
}

int hs_mu_start(hushsign_mu_state *state, const uint8_t tr[HUSHSIGN_TR_BYTES],
                const uint8_t *context, size_t context_bytes, hs_mu_domain domain)
{
    if (state == NULL || tr == NULL || (context == NULL && context_bytes > 0)) {
        return HUSHSIGN_ERROR_ARGUMENT;
    }
    if (context_bytes > HUSHSIGN_MAX_CONTEXT_BYTES) {
        return HUSHSIGN_ERROR_CONTEXT;
    }
    const uint8_t header[2] = {(uint8_t)domain, (uint8_t)context_bytes};
    hs_shake *shake = (hs_shake *)state;
    hs_shake_init(shake, HS_SHAKE256_RATE);
    hs_shake_absorb(shake, tr, HUSHSIGN_TR_BYTES);
    hs_shake_absorb(shake, header, sizeof header);
    hs_shake_absorb(shake, context, context_bytes);
    return HUSHSIGN_OK;
}

int hushsign_mu_init(hushsign_mu_state *state, const uint8_t tr[HUSHSIGN_TR_BYTES],
                     const uint8_t *context, size_t context_bytes)
{
    return hs_mu_start(state, tr, context, context_bytes, HS_PURE);
}

void hushsign_mu_update(hushsign_mu_state *state, const uint8_t *message, size_t message_bytes)
{
    hs_shake_absorb((hs_shake *)state, message, message_bytes);
}

void hushsign_mu_final(uint8_t mu[HUSHSIGN_MU_BYTES], hushsign_mu_state *state)
{
    hs_shake_finish((hs_shake *)state);
    hs_shake_squeeze((hs_shake *)state, mu, HUSHSIGN_MU_BYTES);
}

int hs_hash_message(uint8_t mu[HUSHSIGN_MU_BYTES], const uint8_t tr[HUSHSIGN_TR_BYTES],
                    const uint8_t *message, size_t message_bytes, const uint8_t *context,
                    size_t context_bytes)
{
    if (message == NULL && message_bytes > 0) {
        return HUSHSIGN_ERROR_ARGUMENT;
    }
    hushsign_mu_state state;
    int result = hushsign_mu_init(&state, tr, context, context_bytes);
    if (result == HUSHSIGN_OK) {
        hushsign_mu_update(&state, message, message_bytes);
        hushsign_mu_final(mu, &state);
    }
    return result;
}
