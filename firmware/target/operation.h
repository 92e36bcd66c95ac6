/* Operations: the routines that the lab runs under the trigger, on inputs the host has shared. */
#ifndef TARGET_OPERATION_H
#define TARGET_OPERATION_H

#include <stdint.h>

#include "boards/board.h"
#include "hushsign.h"

/* A public key, then the stored part of its private key. */
#define TARGET_KEY_PAIR_BYTES (HUSHSIGN_PUBLIC_KEY_BYTES + HUSHSIGN_STORED_KEY_BYTES)

/* Also holds a polynomial of 32-bit coefficients in every share, and one to spare. */
#define TARGET_BUFFER_BYTES (TARGET_KEY_PAIR_BYTES + (sizeof(uint8_t[256]) * HUSHSIGN_SHARES))

typedef struct {
    const char *name;
    uint32_t input_bytes, output_bytes;
    /* Calls board_trigger_high and board_trigger_low around the measured part, and returns 0 or
     * a hushsign error. All buffers are 8-aligned; it may overwrite its input. Only the first
     * TARGET_SCRATCH_BYTES of the workspace are clear of the other two; see state.h. */
    int (*run)(void *output, void *input, const hushsign_entropy *entropy, void *workspace);
    /* Whether `run` is safe on this input; NULL if any will do. It is never part of a trace. */
    bool (*accepts)(const void *input);
} target_operation;

/* Adds an operation to the firmware: the linker gathers these into one table. */
#define TARGET_OPERATION(name, function, input_bytes, output_bytes, accepts)                       \
    _Static_assert((input_bytes) <= TARGET_BUFFER_BYTES, name ": the input is too large");         \
    _Static_assert((output_bytes) <= TARGET_BUFFER_BYTES, name ": the output is too large");       \
    static const target_operation operation_##function                                             \
        __attribute__((used, section("target_operations"), aligned(sizeof(void *)))) = {           \
            name, input_bytes, output_bytes, function, accepts}

/* Runs one operation from target_input to target_output. The lab's traces start at its entry. */
int target_run_operation(const target_operation *operation);

#endif
