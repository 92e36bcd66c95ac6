#include "tests/fuzz/frames.h"

#include <string.h>

#include "tests/fuzz/harness.h"

/* The remainder of the body times x^8, by long division. */
static uint8_t crc_of(const byte_string *body)
{
    unsigned remainder = 0;
    for (size_t i = 0; i <= body->length; i++) {
        remainder = remainder << 8 | (i < body->length ? body->byte[i] : 0);
        for (unsigned bit = 15; bit >= 8; bit--) {
            remainder ^= (remainder >> bit & 1) * 0x14D << (bit - 8);
        }
    }
    return (uint8_t)remainder;
}

void append(byte_string *string, const void *bytes, size_t length)
{
    REQUIRE(string->length + length <= sizeof string->byte);
    memcpy(&string->byte[string->length], bytes, length);
    string->length += length;
}

byte_string frame_of(byte_string body)
{
    append(&body, (uint8_t[]){crc_of(&body), 0}, 2);
    byte_string frame = {0};
    for (size_t start = 0; start < body.length;) {
        const size_t run = strlen((const char *)&body.byte[start]);
        append(&frame, &(uint8_t){(uint8_t)(run + 1)}, 1);
        append(&frame, &body.byte[start], run);
        start += run + 1;
    }
    append(&frame, "", 1);
    return frame;
}

bool open_frame(byte_string *body, const uint8_t *frame, size_t length)
{
    body->length = 0;
    for (size_t at = 0; frame[at] != 0; at += frame[at]) {
        if (at + frame[at] >= length) {
            return false;
        }
        append(body, &frame[at + 1], frame[at] - 1U);
        append(body, "", 1);
    }
    if (body->length < 2) {
        return false;
    }
    body->length -= 2; /* the CRC, and the zero after the last run */
    return body->byte[body->length] == crc_of(body);
}
