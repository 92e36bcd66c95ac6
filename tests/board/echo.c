/* The least program that uses all of a board's driver. */
#include "boards/board.h"
#include "core/entropy.h"

int main(void)
{
    for (;;) {
        uint32_t byte = board_receive();
        board_trigger_high();
        board_trigger_low();
#ifdef HAS_RNG
        uint32_t word = 0;
        if (!board_prepare_entropy() || hs_entropy_read(&board_entropy, &word, 1) != HUSHSIGN_OK) {
            byte = '!';
        }
#endif
        board_send((uint8_t)byte);
    }
}
