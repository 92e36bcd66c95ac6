/* The commands that seed the entropy source and choose the way to it. */
#include "core/entropy.h"

#include "target/handlers.h"
#include "target/state.h"

/* The library asks only for whole, aligned words. */
static int fill_from_rng(void *context, uint8_t *out, size_t bytes)
{
    (void)context;
    return hs_entropy_read(&board_entropy, (uint32_t *)out, bytes / sizeof(uint32_t));
}

const hushsign_entropy *target_entropy(void)
{
    static const hushsign_entropy callback = {.fill = fill_from_rng};
    return session.uses_callback ? &callback : &board_entropy;
}

target_status target_select_entropy(const simpleserial_request *request)
{
    session.uses_callback = request->variant == FROM_CALLBACK;
    return STATUS_OK;
}

target_status target_seed_entropy(const simpleserial_request *request)
{
    return board_seed_entropy(request->data) ? STATUS_OK : STATUS_UNKNOWN_COMMAND;
}
