/* The commands that make, load and use keys. */
#include <string.h>

#include "target/handlers.h"
#include "target/signer_operations.h"
#include "target/state.h"

/* Uses up the message, so that no later command can sign it by mistake. */
static bool finish_message(void)
{
    bool has_message = session.message != NO_MESSAGE;
    if (session.message == HASHING) {
        hushsign_mu_final(session.mu, &session.mu_state);
    }
    session.message = NO_MESSAGE;
    return has_message;
}

target_status target_load_key(const simpleserial_request *request)
{
    (void)request;
    if (session.input_bytes != HUSHSIGN_STORED_KEY_BYTES) {
        target_forget_key();
        return STATUS_BAD_LENGTH;
    }
    return target_status_of(target_take_key());
}

target_status target_generate_key(const simpleserial_request *request)
{
    (void)request;
    if (session.input_bytes != 0 && session.input_bytes != sizeof(hushsign_seed)) {
        return STATUS_BAD_LENGTH;
    }
    const hushsign_seed *seed = session.input_bytes ? target_take_seed(overlay.input) : NULL;
    return target_publish(target_make_key(seed), TARGET_KEY_PAIR_BYTES);
}

target_status target_begin_message(const simpleserial_request *request)
{
    uint8_t tr[HUSHSIGN_TR_BYTES];
    size_t context_start = 0;
    session.message = NO_MESSAGE;
    if (request->variant == FOR_SIGNING) {
        if (!session.has_key) {
            return STATUS_NO_KEY;
        }
        memcpy(tr, session.key.tr, sizeof tr);
    } else {
        context_start = HUSHSIGN_PUBLIC_KEY_BYTES;
        if (session.input_bytes < context_start) {
            return STATUS_BAD_LENGTH;
        }
        hushsign_hash_public_key(tr, overlay.input);
    }
    int result = hushsign_mu_init(&session.mu_state, tr, &overlay.input[context_start],
                                  session.input_bytes - context_start);
    session.message = result == HUSHSIGN_OK ? HASHING : NO_MESSAGE;
    return target_status_of(result);
}

target_status target_continue_message(const simpleserial_request *request)
{
    if (session.message != HASHING) {
        return STATUS_NO_MESSAGE;
    }
    hushsign_mu_update(&session.mu_state, request->data, request->length);
    return STATUS_OK;
}

target_status target_set_mu(const simpleserial_request *request)
{
    memcpy(session.mu, request->data, sizeof session.mu);
    session.message = HASHED;
    return STATUS_OK;
}

target_status target_sign(const simpleserial_request *request)
{
    static const hushsign_seed zero;
    if (!session.has_key) {
        return STATUS_NO_KEY;
    }
    if (!finish_message()) {
        return STATUS_NO_MESSAGE;
    }
    const hushsign_seed *rnd = request->variant == DETERMINISTIC ? &zero : NULL;
    if (request->variant == GIVEN_RND) {
        if (session.input_bytes != sizeof(hushsign_seed)) {
            return STATUS_BAD_LENGTH;
        }
        rnd = target_take_seed(overlay.input);
    }
    return target_publish(target_make_signature(rnd), HUSHSIGN_SIGNATURE_BYTES);
}

target_status target_verify(const simpleserial_request *request)
{
    (void)request;
    if (!finish_message()) {
        return STATUS_NO_MESSAGE;
    }
    if (session.input_bytes < HUSHSIGN_PUBLIC_KEY_BYTES) {
        return STATUS_BAD_LENGTH;
    }
    board_trigger_high();
    int result = hushsign_verify_mu(&overlay.input[HUSHSIGN_PUBLIC_KEY_BYTES],
                                    session.input_bytes - HUSHSIGN_PUBLIC_KEY_BYTES, overlay.input,
                                    session.mu, &overlay.workspace);
    board_trigger_low();
    return target_status_of(result);
}
