/* SimpleSerial's framing, written a second time so that it can judge the target's. */
#ifndef FUZZ_FRAMES_H
#define FUZZ_FRAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for the longest request that an input can name, which is longer than a legal one. */
typedef struct {
    size_t length;
    uint8_t byte[2 * UINT8_MAX];
} byte_string;

void append(byte_string *string, const void *bytes, size_t length);

/* Adds the CRC, COBS and the closing zero. */
byte_string frame_of(byte_string body);

/* `frame` has no zero before its last byte. False unless its COBS and its CRC are right. */
bool open_frame(byte_string *body, const uint8_t *frame, size_t length);

#endif
