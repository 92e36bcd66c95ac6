/* A board for the fuzzer: it has no RNG, and its serial line is a function call. */
#ifndef FUZZ_BOARD_H
#define FUZZ_BOARD_H

#include "tests/fuzz/frames.h"

void reset_board(void);

/* Runs the target's main loop until it asks for more than these bytes. Returns what it sent. */
byte_string serve(const uint8_t *wire, size_t length);

/* Rises of the trigger since the reset. */
unsigned trigger_count(void);

#endif
