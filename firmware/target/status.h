/* The byte that ends each command. Values below 16 are SimpleSerial's own. */
#ifndef TARGET_STATUS_H
#define TARGET_STATUS_H

typedef enum {
    STATUS_OK = 0,
    STATUS_UNKNOWN_COMMAND = 1,
    STATUS_BAD_CRC = 2,
    STATUS_BAD_LENGTH = 4,
    STATUS_BAD_FRAME = 5,
    STATUS_BAD_ARGUMENT = 16,
    STATUS_BAD_OFFSET = 17,
    STATUS_NO_KEY = 18,
    STATUS_NO_MESSAGE = 19,
    STATUS_CONTEXT_TOO_LONG = 20,
    STATUS_BAD_KEY = 21,
    STATUS_RNG_FAILED = 22,
    STATUS_INVALID_SIGNATURE = 23,
    STATUS_OPERATION_FAILED = 24,
    STATUS_FAULT_DETECTED = 25,
    STATUS_NOT_SEEDED = 32
} target_status;

#endif
