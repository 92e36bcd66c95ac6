/* Entropy from the RNG of the STM32F2, F4 and L4. */
#include "boards/board.h"
#include "boards/cortex_m.h"
#include "core/entropy.h"

#define RNG_CR REGISTER(0x50060800)
#define RNG_SR REGISTER(0x50060804)
#define RNG_DR REGISTER(0x50060808)

enum {
    RNGEN = 1 << 2,
    DRDY = 1 << 0,
    RNG_ERRORS = 0x66 /* CECS, SECS, CEIS, SEIS */
};

const hushsign_entropy board_entropy = {
    .status = &RNG_SR, .data = &RNG_DR, .ready_mask = DRDY, .error_mask = RNG_ERRORS};

bool board_prepare_entropy(void)
{
    if (!(RNG_CR & RNGEN) || RNG_SR & RNG_ERRORS) {
        RNG_CR = 0;
        RNG_SR = 0;
        RNG_CR = RNGEN;
        /* The manual rules out the first word. A failure here shows again at the next read. */
        uint32_t first = 0;
        int ignored = hs_entropy_read(&board_entropy, &first, 1);
        (void)ignored;
    }
    return true;
}

bool board_seed_entropy(const uint8_t seed[BOARD_SEED_BYTES])
{
    (void)seed;
    return false;
}
