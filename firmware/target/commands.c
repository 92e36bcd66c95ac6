#include "target/commands.h"

#include <stdbool.h>
#include <string.h>

#include "core/entropy.h"
#include "core/wipe.h"
#include "target/operation.h"

enum {
    SIMPLESERIAL_VERSION = 3,
    DOWNLOAD_BYTES = 128,
    OFFSET_BYTES = 4,
    ANY_LENGTH = 0xFF
};
enum {
    HEDGED,
    DETERMINISTIC,
    GIVEN_RND,
    SIGN_VARIANTS
};
enum {
    FOR_SIGNING,
    FOR_VERIFYING,
    BEGIN_VARIANTS
};
enum {
    FROM_REGISTERS,
    FROM_CALLBACK,
    ENTROPY_VARIANTS
};

_Static_assert(HUSHSIGN_PUBLIC_KEY_BYTES + HUSHSIGN_SIGNATURE_BYTES < TARGET_BUFFER_BYTES,
               "the input buffer must hold a public key and an overlong signature");

extern const target_operation first_operation[] __asm__("__start_target_operations");
extern const target_operation operations_end[] __asm__("__stop_target_operations");

_Alignas(8) uint8_t target_input[TARGET_BUFFER_BYTES];
_Alignas(8) uint8_t target_output[TARGET_BUFFER_BYTES];
static hushsign_workspace target_workspace;
static size_t input_bytes, output_bytes;

static hushsign_key key;
static bool has_key;

static enum {
    NO_MESSAGE,
    HASHING,
    HASHED
} message;
static hushsign_mu_state mu_state;
static uint8_t mu[HUSHSIGN_MU_BYTES];

/* The library asks only for whole, aligned words. */
static int fill_from_rng(void *context, uint8_t *out, size_t bytes)
{
    (void)context;
    return hs_entropy_read(&board_entropy, (uint32_t *)out, bytes / sizeof(uint32_t));
}

static const hushsign_entropy callback_entropy = {.fill = fill_from_rng};
static const hushsign_entropy *entropy = &board_entropy;

static size_t operation_count(void)
{
    return ((uintptr_t)operations_end - (uintptr_t)first_operation) / sizeof(target_operation);
}

static target_status reply(const void *data, size_t length)
{
    simpleserial_send('r', data, length);
    return STATUS_OK;
}

static target_status status_of(int result)
{
    switch (result) {
    case HUSHSIGN_OK:
        return STATUS_OK;
    case HUSHSIGN_ERROR_SIGNATURE:
        return STATUS_INVALID_SIGNATURE;
    case HUSHSIGN_ERROR_CONTEXT:
        return STATUS_CONTEXT_TOO_LONG;
    case HUSHSIGN_ERROR_ENTROPY:
        return STATUS_RNG_FAILED;
    case HUSHSIGN_ERROR_KEY:
        return STATUS_BAD_KEY;
    default:
        return STATUS_OPERATION_FAILED;
    }
}

/* Offers the first `bytes` of the output for download, if the library call succeeded. */
static target_status publish(int result, size_t bytes)
{
    output_bytes = result == HUSHSIGN_OK ? bytes : 0;
    return status_of(result);
}

static uint32_t offset_of(const simpleserial_request *request)
{
    uint32_t offset = 0;
    memcpy(&offset, request->data, OFFSET_BYTES);
    return offset;
}

/* Uses up the message, so that no later command can sign it by mistake. */
static bool finish_message(void)
{
    bool has_message = message != NO_MESSAGE;
    if (message == HASHING) {
        hushsign_mu_final(mu, &mu_state);
    }
    message = NO_MESSAGE;
    return has_message;
}

static target_status version(const simpleserial_request *request)
{
    (void)request;
    return reply(&(uint8_t){SIMPLESERIAL_VERSION}, 1);
}

static target_status identify(const simpleserial_request *request)
{
    (void)request;
    uint8_t data[DOWNLOAD_BYTES] = {HUSHSIGN_SET, HUSHSIGN_SHARES, (uint8_t)operation_count()};
    size_t length = 3;
    for (const char *next = target_name; *next && length < sizeof data; next++) {
        data[length++] = (uint8_t)*next;
    }
    return reply(data, length);
}

static target_status describe_operation(const simpleserial_request *request)
{
    if (request->variant >= operation_count()) {
        return STATUS_BAD_ARGUMENT;
    }
    const target_operation *operation = &first_operation[request->variant];
    struct {
        uint32_t sizes[2];
        char name[DOWNLOAD_BYTES / 2];
    } data = {.sizes = {operation->input_bytes, operation->output_bytes}};
    strncpy(data.name, operation->name, sizeof data.name - 1);
    return reply(&data, sizeof data.sizes + strlen(data.name));
}

static target_status upload(const simpleserial_request *request)
{
    if (request->length < OFFSET_BYTES) {
        return STATUS_BAD_LENGTH;
    }
    size_t offset = offset_of(request);
    size_t length = request->length - OFFSET_BYTES;
    if (offset != 0 && offset != input_bytes) {
        return STATUS_BAD_OFFSET;
    }
    if (length > TARGET_BUFFER_BYTES - offset) {
        return STATUS_BAD_LENGTH;
    }
    memcpy(&target_input[offset], &request->data[OFFSET_BYTES], length);
    input_bytes = offset + length;
    return STATUS_OK;
}

static target_status download(const simpleserial_request *request)
{
    size_t offset = offset_of(request);
    if (offset >= output_bytes) {
        return STATUS_BAD_OFFSET;
    }
    size_t left = output_bytes - offset;
    return reply(&target_output[offset], left < DOWNLOAD_BYTES ? left : DOWNLOAD_BYTES);
}

static target_status load_key(const simpleserial_request *request)
{
    (void)request;
    message = NO_MESSAGE;
    has_key = input_bytes == HUSHSIGN_STORED_KEY_BYTES;
    hs_wipe(&key, sizeof key);
    if (!has_key) {
        return STATUS_BAD_LENGTH;
    }
    memcpy(&key, target_input, HUSHSIGN_STORED_KEY_BYTES);
    int result = HUSHSIGN_DERIVED_WORDS > 0 ? hushsign_key_import(&key, entropy, &target_workspace)
                                            : HUSHSIGN_OK;
    has_key = result == HUSHSIGN_OK;
    return publish(result, 0);
}

static target_status generate_key(const simpleserial_request *request)
{
    (void)request;
    if (input_bytes != 0 && input_bytes != sizeof(hushsign_seed)) {
        return STATUS_BAD_LENGTH;
    }
    const hushsign_seed *seed = input_bytes ? (const hushsign_seed *)target_input : NULL;
    target_key_pair *pair = (target_key_pair *)target_output;
    board_trigger_high();
    int result = hushsign_keygen(pair->public_key, &pair->key, seed, entropy, &target_workspace);
    board_trigger_low();
    key = pair->key;
    has_key = result == HUSHSIGN_OK;
    message = NO_MESSAGE;
    return publish(result, sizeof pair->public_key + HUSHSIGN_STORED_KEY_BYTES);
}

static target_status begin_message(const simpleserial_request *request)
{
    uint8_t tr[HUSHSIGN_TR_BYTES];
    size_t context_start = 0;
    message = NO_MESSAGE;
    if (request->variant == FOR_SIGNING) {
        if (!has_key) {
            return STATUS_NO_KEY;
        }
        memcpy(tr, key.tr, sizeof tr);
    } else {
        context_start = HUSHSIGN_PUBLIC_KEY_BYTES;
        if (input_bytes < context_start) {
            return STATUS_BAD_LENGTH;
        }
        hushsign_hash_public_key(tr, target_input);
    }
    int result =
        hushsign_mu_init(&mu_state, tr, &target_input[context_start], input_bytes - context_start);
    message = result == HUSHSIGN_OK ? HASHING : NO_MESSAGE;
    return status_of(result);
}

static target_status continue_message(const simpleserial_request *request)
{
    if (message != HASHING) {
        return STATUS_NO_MESSAGE;
    }
    hushsign_mu_update(&mu_state, request->data, request->length);
    return STATUS_OK;
}

static target_status set_mu(const simpleserial_request *request)
{
    memcpy(mu, request->data, sizeof mu);
    message = HASHED;
    return STATUS_OK;
}

static target_status sign(const simpleserial_request *request)
{
    static const hushsign_seed zero;
    const hushsign_seed *const rnd[SIGN_VARIANTS] = {
        [HEDGED] = NULL, [DETERMINISTIC] = &zero, [GIVEN_RND] = (hushsign_seed *)target_input};
    if (!has_key) {
        return STATUS_NO_KEY;
    }
    if (!finish_message()) {
        return STATUS_NO_MESSAGE;
    }
    if (request->variant == GIVEN_RND && input_bytes != sizeof(hushsign_seed)) {
        return STATUS_BAD_LENGTH;
    }
    board_trigger_high();
    int result = hushsign_sign_mu(target_output, &key, mu, rnd[request->variant], entropy,
                                  &target_workspace);
    board_trigger_low();
    return publish(result, HUSHSIGN_SIGNATURE_BYTES);
}

static target_status verify(const simpleserial_request *request)
{
    (void)request;
    if (!finish_message()) {
        return STATUS_NO_MESSAGE;
    }
    if (input_bytes < HUSHSIGN_PUBLIC_KEY_BYTES) {
        return STATUS_BAD_LENGTH;
    }
    board_trigger_high();
    int result = hushsign_verify_mu(&target_input[HUSHSIGN_PUBLIC_KEY_BYTES],
                                    input_bytes - HUSHSIGN_PUBLIC_KEY_BYTES, target_input, mu,
                                    &target_workspace);
    board_trigger_low();
    return status_of(result);
}

__attribute__((noinline)) int target_run_operation(const target_operation *operation)
{
    return operation->run(target_output, target_input, entropy, &target_workspace);
}

static target_status run_operation(const simpleserial_request *request)
{
    if (request->variant >= operation_count()) {
        return STATUS_BAD_ARGUMENT;
    }
    const target_operation *operation = &first_operation[request->variant];
    if (input_bytes != operation->input_bytes) {
        return STATUS_BAD_LENGTH;
    }
    return publish(target_run_operation(operation), operation->output_bytes);
}

static target_status report_cycles(const simpleserial_request *request)
{
    (void)request;
    return reply(&(uint32_t){board_trigger_cycles()}, sizeof(uint32_t));
}

static target_status select_entropy(const simpleserial_request *request)
{
    entropy = request->variant == FROM_CALLBACK ? &callback_entropy : &board_entropy;
    return STATUS_OK;
}

static target_status list_commands(const simpleserial_request *request);

static const struct {
    uint8_t code, variants, length;
    bool uses_buffers; /* it erases the previous output first, and its input afterwards */
    target_status (*run)(const simpleserial_request *request);
} commands[] = {
    {'v', 1, 0, false, version},
    {'w', 1, 0, false, list_commands},
    {'i', 1, 0, false, identify},
    {'l', UINT8_MAX, 0, false, describe_operation},
    {'u', 1, ANY_LENGTH, false, upload},
    {'d', 1, OFFSET_BYTES, false, download},
    {'k', 1, 0, true, load_key},
    {'g', 1, 0, true, generate_key},
    {'b', BEGIN_VARIANTS, 0, true, begin_message},
    {'m', 1, ANY_LENGTH, false, continue_message},
    {'h', 1, HUSHSIGN_MU_BYTES, false, set_mu},
    {'s', SIGN_VARIANTS, 0, true, sign},
    {'c', 1, 0, true, verify},
    {'o', UINT8_MAX, 0, true, run_operation},
    {'t', 1, 0, false, report_cycles},
    {'n', ENTROPY_VARIANTS, 0, false, select_entropy},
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
    return reply(codes, sizeof codes);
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
    if (!commands[i].uses_buffers) {
        return commands[i].run(request);
    }
    hs_wipe(target_output, sizeof target_output);
    output_bytes = 0;
    board_recover_entropy();
    target_status status = commands[i].run(request);
    hs_wipe(target_input, sizeof target_input);
    input_bytes = 0;
    return status;
}
