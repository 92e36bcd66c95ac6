/* A board for the host: the serial line is standard input and output. */
#include <stdio.h>
#include <stdlib.h>

#include "boards/board.h"
#include "target/commands.h"

const char target_name[] = "plain host test";

static const uint32_t always_ready = 1, constant_word = 0x01020304;
const hushsign_entropy board_entropy = {
    .status = &always_ready, .data = &constant_word, .ready_mask = 1};

uint8_t board_receive(void)
{
    int byte = getchar();
    if (byte == EOF) {
        exit(0);
    }
    return (uint8_t)byte;
}

void board_send(uint8_t byte)
{
    putchar(byte);
}

void board_trigger_high(void)
{
}

void board_trigger_low(void)
{
}

uint32_t board_trigger_cycles(void)
{
    return 0;
}

bool board_prepare_entropy(void)
{
    return true;
}

bool board_seed_entropy(const uint8_t seed[BOARD_SEED_BYTES])
{
    (void)seed;
    return false;
}
