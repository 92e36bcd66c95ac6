#include "tests/fuzz/board.h"

#include <setjmp.h>
#include <string.h>

#include "target/commands.h"
#include "target/state.h"
#include "tests/fuzz/harness.h"

/* The target's main, renamed by fuzzer.mk. */
int target_main(void);

const char target_name[] = HUSHSIGN_PROFILE " host fuzz";

static jmp_buf idle;
static struct {
    const uint8_t *unread, *end;
    byte_string sent;
    bool is_seeded, is_triggered;
    unsigned triggers;
    size_t draws_left;
} board;

void reset_board(void)
{
    memset(&board, 0, sizeof board);
    memset(&overlay, 0, sizeof overlay);
    memset(&session, 0, sizeof session);
    restart_entropy();
}

byte_string serve(const uint8_t *wire, size_t length)
{
    board.unread = wire;
    board.end = wire + length;
    board.sent.length = 0;
    if (setjmp(idle) == 0) {
        target_main();
    }
    REQUIRE(!board.is_triggered);
    return board.sent;
}

unsigned trigger_count(void)
{
    return board.triggers;
}

uint8_t board_receive(void)
{
    if (board.unread == board.end) {
        longjmp(idle, 1);
    }
    return *board.unread++;
}

void board_send(uint8_t byte)
{
    REQUIRE(!board.is_triggered);
    append(&board.sent, &byte, 1);
}

void board_trigger_high(void)
{
    board.is_triggered = true;
    board.triggers++;
}

void board_trigger_low(void)
{
    board.is_triggered = false;
}

uint32_t board_trigger_cycles(void)
{
    return 0;
}

static int fill(void *context, uint8_t *out, size_t bytes)
{
    (void)context;
    REQUIRE(board.is_seeded);
    if (board.draws_left == 0) {
        return HUSHSIGN_ERROR_ENTROPY;
    }
    board.draws_left--;
    draw_entropy(out, bytes);
    return HUSHSIGN_OK;
}

const hushsign_entropy board_entropy = {.fill = fill};

bool board_prepare_entropy(void)
{
    return board.is_seeded;
}

/* A seed that starts with n > 0 makes draw n fail, and all later ones. */
bool board_seed_entropy(const uint8_t seed[BOARD_SEED_BYTES])
{
    board.is_seeded = true;
    board.draws_left = (size_t)seed[0] - 1;
    return true;
}
