#include "target/commands.h"

#include "core/wipe.h"
#include "target/handlers.h"
#include "target/state.h"

enum {
    SIMPLESERIAL_VERSION = 3,
    ANY_LENGTH = 0xFF
};

/* Each level includes the one before. */
typedef enum {
    USES_NOTHING,
    USES_BUFFERS, /* it erases the previous output first, and its input afterwards */
    USES_SECRETS  /* it needs entropy */
} command_needs;

static target_status version(const simpleserial_request *request)
{
    (void)request;
    return target_reply(&(uint8_t){SIMPLESERIAL_VERSION}, 1);
}

static target_handler list_commands;

static const struct {
    uint8_t code, variants, length;
    command_needs needs;
    target_handler *run;
} commands[] = {
    {'v', 1, 0, USES_NOTHING, version},
    {'w', 1, 0, USES_NOTHING, list_commands},
    {'i', 1, 0, USES_NOTHING, target_identify},
    {'l', UINT8_MAX, 0, USES_NOTHING, target_describe},
    {'u', 1, ANY_LENGTH, USES_NOTHING, target_upload},
    {'d', 1, OFFSET_BYTES, USES_NOTHING, target_download},
    {'k', 1, 0, USES_SECRETS, target_load_key},
    {'g', 1, 0, USES_SECRETS, target_generate_key},
    {'b', BEGIN_VARIANTS, 0, USES_BUFFERS, target_begin_message},
    {'m', 1, ANY_LENGTH, USES_NOTHING, target_continue_message},
    {'h', 1, HUSHSIGN_MU_BYTES, USES_NOTHING, target_set_mu},
    {'s', SIGN_VARIANTS, 0, USES_SECRETS, target_sign},
    {'c', 1, 0, USES_BUFFERS, target_verify},
    {'o', UINT8_MAX, 0, USES_SECRETS, target_run},
    {'t', 1, 0, USES_NOTHING, target_report_cycles},
    {'n', ENTROPY_VARIANTS, 0, USES_NOTHING, target_select_entropy},
    {'x', 1, BOARD_SEED_BYTES, USES_NOTHING, target_seed_entropy},
};
enum {
    COMMAND_COUNT = sizeof commands / sizeof commands[0]
};

static target_status list_commands(const simpleserial_request *request)
{
    (void)request;
    uint8_t codes[COMMAND_COUNT];
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        codes[i] = commands[i].code;
    }
    return target_reply(codes, sizeof codes);
}

target_status target_execute(const simpleserial_request *request)
{
    size_t i = 0;
    while (i < COMMAND_COUNT && commands[i].code != request->command) {
        i++;
    }
    if (i == COMMAND_COUNT) {
        return STATUS_UNKNOWN_COMMAND;
    }
    if (request->variant >= commands[i].variants) {
        return STATUS_BAD_ARGUMENT;
    }
    if (commands[i].length != ANY_LENGTH && commands[i].length != request->length) {
        return STATUS_BAD_LENGTH;
    }
    if (commands[i].needs == USES_NOTHING) {
        return commands[i].run(request);
    }
    hs_wipe(overlay.output, sizeof overlay.output);
    session.output_bytes = 0;
    bool is_ready = commands[i].needs != USES_SECRETS || board_prepare_entropy();
    target_status status = is_ready ? commands[i].run(request) : STATUS_NOT_SEEDED;
    hs_wipe(overlay.input, sizeof overlay.input);
    session.input_bytes = 0;
    /* A seeded generator also runs outside the library, which wipes only its own stack. */
    hs_wipe_stack();
    return status;
}
