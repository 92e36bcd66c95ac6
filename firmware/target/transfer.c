/* Data and results on their way to and from the host. */
#include <string.h>

#include "target/handlers.h"
#include "target/state.h"

target_status target_reply(const void *data, size_t length)
{
    simpleserial_send('r', data, length);
    return STATUS_OK;
}

target_status target_status_of(int result)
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
    case HUSHSIGN_ERROR_FAULT:
        return STATUS_FAULT_DETECTED;
    default:
        return STATUS_OPERATION_FAILED;
    }
}

target_status target_publish(int result, size_t bytes)
{
    session.output_bytes = result == HUSHSIGN_OK ? bytes : 0;
    return target_status_of(result);
}

static uint32_t offset_of(const simpleserial_request *request)
{
    uint32_t offset = 0;
    memcpy(&offset, request->data, OFFSET_BYTES);
    return offset;
}

target_status target_upload(const simpleserial_request *request)
{
    if (request->length < OFFSET_BYTES) {
        return STATUS_BAD_LENGTH;
    }
    size_t offset = offset_of(request);
    size_t length = request->length - OFFSET_BYTES;
    if (offset != 0 && offset != session.input_bytes) {
        return STATUS_BAD_OFFSET;
    }
    if (length > TARGET_BUFFER_BYTES - offset) {
        return STATUS_BAD_LENGTH;
    }
    memcpy(&overlay.input[offset], &request->data[OFFSET_BYTES], length);
    session.input_bytes = offset + length;
    return STATUS_OK;
}

target_status target_download(const simpleserial_request *request)
{
    size_t offset = offset_of(request);
    if (offset >= session.output_bytes) {
        return STATUS_BAD_OFFSET;
    }
    size_t left = session.output_bytes - offset;
    return target_reply(&overlay.output[offset], left < DOWNLOAD_BYTES ? left : DOWNLOAD_BYTES);
}
