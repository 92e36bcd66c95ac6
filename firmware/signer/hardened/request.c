/* The signing functions of the hardened profile. Each stores its arguments twice before it does
 * anything else: the first four from their registers, and the others from the caller's stack.
 * Those are volatile, since a load that served both copies would be a single point of failure. */
#include "signer/hardened/request.h"

#include "core/bytes.h"
#include "signer/sign.h"

#define COPY_SOURCES(copy, request_kind)                                                           \
    (copy).entropy = entropy, (copy).workspace = workspace, (copy).kind = (request_kind)

#define COPY_MESSAGE(copy, request_kind)                                                           \
    (copy).signature = signature, (copy).key = key, (copy).input = message,                        \
    (copy).input_bytes = message_bytes, (copy).context = context,                                  \
    (copy).context_bytes = context_bytes, COPY_SOURCES(copy, request_kind)

#define COPY_MU(copy, given_matrix)                                                                \
    (copy).signature = signature, (copy).key = key, (copy).input = mu, (copy).rnd = rnd,           \
    (copy).matrix = (given_matrix), COPY_SOURCES(copy, HS_SIGN_MU)

/* The result comes from memory, not from a register: after a skipped push or pop, any function may
 * return to this frame with its own zero. */
HS_ALWAYS_INLINE int finish(volatile hs_call *call)
{
    call->result = HUSHSIGN_ERROR_FAULT;
    hs_sign_checked(call);
    return call->result;
}

int hushsign_sign(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES], hushsign_key *key,
                  const uint8_t *message, size_t message_bytes, const uint8_t *volatile context,
                  volatile size_t context_bytes, const hushsign_entropy *volatile entropy,
                  hushsign_workspace *volatile workspace)
{
    volatile hs_call call;
    COPY_MESSAGE(call.copies[0], HS_SIGN_HEDGED);
    COPY_MESSAGE(call.copies[1], HS_SIGN_HEDGED);
    return finish(&call);
}

int hushsign_sign_deterministic(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES], hushsign_key *key,
                                const uint8_t *message, size_t message_bytes,
                                const uint8_t *volatile context, volatile size_t context_bytes,
                                const hushsign_entropy *volatile entropy,
                                hushsign_workspace *volatile workspace)
{
    volatile hs_call call;
    COPY_MESSAGE(call.copies[0], HS_SIGN_DETERMINISTIC);
    COPY_MESSAGE(call.copies[1], HS_SIGN_DETERMINISTIC);
    return finish(&call);
}

int hs_sign_message(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES], hushsign_key *key,
                    const uint8_t *message, size_t message_bytes, const uint8_t *volatile context,
                    volatile size_t context_bytes, const hushsign_seed *volatile rnd,
                    const hushsign_entropy *volatile entropy,
                    hushsign_workspace *volatile workspace)
{
    volatile hs_call call;
    COPY_MESSAGE(call.copies[0], HS_SIGN_MESSAGE);
    call.copies[0].rnd = rnd;
    COPY_MESSAGE(call.copies[1], HS_SIGN_MESSAGE);
    call.copies[1].rnd = rnd;
    return finish(&call);
}

int hushsign_sign_mu(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES], hushsign_key *key,
                     const uint8_t mu[HUSHSIGN_MU_BYTES], const hushsign_seed *rnd,
                     const hushsign_entropy *volatile entropy,
                     hushsign_workspace *volatile workspace)
{
    volatile hs_call call;
    COPY_MU(call.copies[0], NULL);
    COPY_MU(call.copies[1], NULL);
    return finish(&call);
}

int hushsign_sign_mu_expanded(uint8_t signature[HUSHSIGN_SIGNATURE_BYTES], hushsign_key *key,
                              const hushsign_matrix *matrix, const uint8_t mu[HUSHSIGN_MU_BYTES],
                              const hushsign_seed *volatile rnd,
                              const hushsign_entropy *volatile entropy,
                              hushsign_workspace *volatile workspace)
{
    volatile hs_call call;
    COPY_MU(call.copies[0], matrix);
    COPY_MU(call.copies[1], matrix);
    return finish(&call);
}
