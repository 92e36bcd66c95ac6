/* What the target application needs from a chip. Each chip family implements it in one file. */
#ifndef BOARDS_BOARD_H
#define BOARDS_BOARD_H

#include <stdint.h>

#include "hushsign.h"

/* Sets up the clock, the serial line, the trigger pin and the RNG, before variables exist. */
void board_init(void);

uint8_t board_receive(void);
void board_send(uint8_t byte);

void board_trigger_high(void);
void board_trigger_low(void);
/* Cycles from the last rise of the trigger to its fall. */
uint32_t board_trigger_cycles(void);

/* The RNG's registers, for the library to read. */
extern const hushsign_entropy board_entropy;
/* Restarts the RNG if it has reported an error. */
void board_recover_entropy(void);

#endif
