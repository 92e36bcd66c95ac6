/* SimpleSerial 2.1 framing: COBS around a CRC-8, ended by a zero byte. */
#ifndef TARGET_SIMPLESERIAL_H
#define TARGET_SIMPLESERIAL_H

#include <stddef.h>
#include <stdint.h>

#include "target/status.h"

#define SIMPLESERIAL_MAX_PAYLOAD 249

typedef struct {
    uint8_t command, variant, length;
    uint8_t data[SIMPLESERIAL_MAX_PAYLOAD + 1]; /* the payload, then the CRC */
} simpleserial_request;

/* Reads through the end of the next frame that is not empty, however long or damaged it is.
 * The request is meaningful only with STATUS_OK. */
target_status simpleserial_receive(simpleserial_request *request);

/* Sends one frame; length <= SIMPLESERIAL_MAX_PAYLOAD. */
void simpleserial_send(uint8_t kind, const void *data, size_t length);

#endif
