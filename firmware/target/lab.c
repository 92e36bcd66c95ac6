/* The commands that describe the firmware and run its operations. */
#include <string.h>

#include "target/commands.h"
#include "target/handlers.h"
#include "target/state.h"

extern const target_operation first_operation[] __asm__("__start_target_operations");
extern const target_operation operations_end[] __asm__("__stop_target_operations");

static size_t operation_count(void)
{
    return ((uintptr_t)operations_end - (uintptr_t)first_operation) / sizeof(target_operation);
}

target_status target_identify(const simpleserial_request *request)
{
    (void)request;
    uint8_t data[DOWNLOAD_BYTES] = {HUSHSIGN_SET, HUSHSIGN_SHARES, (uint8_t)operation_count()};
    size_t length = 3;
    for (const char *next = target_name; *next && length < sizeof data; next++) {
        data[length++] = (uint8_t)*next;
    }
    return target_reply(data, length);
}

target_status target_describe(const simpleserial_request *request)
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
    return target_reply(&data, sizeof data.sizes + strlen(data.name));
}

__attribute__((noinline)) int target_run_operation(const target_operation *operation)
{
    return operation->run(overlay.output, overlay.input, target_entropy(), &overlay.workspace);
}

target_status target_run(const simpleserial_request *request)
{
    if (request->variant >= operation_count()) {
        return STATUS_BAD_ARGUMENT;
    }
    const target_operation *operation = &first_operation[request->variant];
    if (session.input_bytes != operation->input_bytes) {
        return STATUS_BAD_LENGTH;
    }
    if (operation->accepts != NULL && !operation->accepts(overlay.input)) {
        return STATUS_BAD_INPUT;
    }
    return target_publish(target_run_operation(operation), operation->output_bytes);
}

target_status target_report_cycles(const simpleserial_request *request)
{
    (void)request;
    return target_reply(&(uint32_t){board_trigger_cycles()}, sizeof(uint32_t));
}
