#include "target/simpleserial.h"

#include <string.h>

#include "boards/board.h"

enum {
    CRC_POLYNOMIAL = 0x4D,
    REQUEST_OVERHEAD = 4 /* command, variant, length, CRC */
};

static uint8_t crc_update(uint8_t crc, uint8_t byte)
{
    crc ^= byte;
    for (unsigned bit = 0; bit < 8; bit++) {
        crc = (uint8_t)((crc << 1) ^ ((crc >> 7) * CRC_POLYNOMIAL));
    }
    return crc;
}

/* The UART holds one byte, so each must be handled within its 320 cycles on the line. */
target_status simpleserial_receive(simpleserial_request *request)
{
    uint8_t *decoded = (uint8_t *)request;
    size_t length = 0;
    uint8_t crc = 0;
    uint8_t until_zero = 0;
    while (until_zero == 0) {
        until_zero = board_receive();
    }
    for (uint8_t byte = board_receive(); byte != 0; byte = board_receive()) {
        if (--until_zero == 0) {
            until_zero = byte;
            byte = 0;
        }
        if (length < sizeof *request) {
            decoded[length] = byte;
        }
        length += length <= sizeof *request;
        crc = crc_update(crc, byte);
    }

    if (length > sizeof *request) {
        return STATUS_BAD_LENGTH;
    }
    if (until_zero != 1) {
        return STATUS_BAD_FRAME;
    }
    if (length < REQUEST_OVERHEAD || length - REQUEST_OVERHEAD != request->length) {
        return STATUS_BAD_LENGTH;
    }
    /* The CRC of data followed by its own CRC is zero. */
    return crc == 0 ? STATUS_OK : STATUS_BAD_CRC;
}

void simpleserial_send(uint8_t kind, const void *data, size_t length)
{
    uint8_t frame[SIMPLESERIAL_MAX_PAYLOAD + 5];
    size_t end = length + 4;
    frame[1] = kind;
    frame[2] = (uint8_t)length;
    memcpy(&frame[3], data, length);

    uint8_t crc = 0;
    for (size_t i = 1; i < end - 1; i++) {
        crc = crc_update(crc, frame[i]);
    }
    frame[end - 1] = crc;
    frame[end] = 0;

    size_t last_zero = 0;
    for (size_t i = 1; i <= end; i++) {
        if (frame[i] == 0) {
            frame[last_zero] = (uint8_t)(i - last_zero);
            last_zero = i;
        }
    }
    for (size_t i = 0; i <= end; i++) {
        board_send(frame[i]);
    }
}
