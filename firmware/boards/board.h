/* What the target application needs from a chip. The board's .mk file names who provides it. */
#ifndef BOARDS_BOARD_H
#define BOARDS_BOARD_H

#include <stdbool.h>
#include <stdint.h>

#include "hushsign.h"

/* The scope supplies the clock. */
#define BOARD_CLOCK_HZ   7372800
#define BOARD_BAUD       230400
#define BOARD_SEED_BYTES 32

/* Sets up the clocks, the serial line and the trigger pin, before variables exist. */
void board_init(void);

uint8_t board_receive(void);
void board_send(uint8_t byte);

void board_trigger_high(void);
void board_trigger_low(void);
/* Cycles from the last rise of the trigger to its fall. */
uint32_t board_trigger_cycles(void);

/* The RNG's registers or, on a chip that has none, a generator that the host seeds. */
extern const hushsign_entropy board_entropy;
/* Readies that source for one command; false if it is still waiting for a seed. */
bool board_prepare_entropy(void);
/* False on a chip with an RNG, which takes no seed. */
bool board_seed_entropy(const uint8_t seed[BOARD_SEED_BYTES]);

#endif
