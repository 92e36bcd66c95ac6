/* Entropy for chips without an RNG: a Keccak sponge that the host seeds after each reset.
 *
 * After each permutation, 256 bits of the state are erased unread, and so is each word as it is
 * handed out. The state therefore cannot be run backwards, and reveals no earlier output. */
#include "boards/board.h"
#include "core/keccak.h"
#include "core/wipe.h"

enum {
    ERASED_WORDS = 8,
    RATE_WORDS = HS_SHAKE256_RATE / 4
};

/* The lab's replay finds this by name, to give each trace a state of its own. */
static hs_keccak_state generator_state;
/* Zero until the first seed. */
static uint32_t next_word;

static void advance(void)
{
    hs_keccak_permute(&generator_state);
    hs_wipe(generator_state.word, ERASED_WORDS * sizeof(uint32_t));
    next_word = ERASED_WORDS;
}

/* The library asks only for whole, aligned words. */
static int generate(void *context, uint8_t *out, size_t bytes)
{
    (void)context;
    if (next_word == 0) {
        return HUSHSIGN_ERROR_ENTROPY;
    }
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++) {
        if (next_word == RATE_WORDS) {
            advance();
        }
        ((uint32_t *)out)[i] = generator_state.word[next_word];
        generator_state.word[next_word++] = 0;
    }
    return HUSHSIGN_OK;
}

const hushsign_entropy board_entropy = {.fill = generate};

/* Each command starts on a new block, so its traces have the permutations in the same places. */
bool board_prepare_entropy(void)
{
    if (next_word != 0) {
        advance();
    }
    return next_word != 0;
}

/* A further seed adds to the state and cannot weaken it. */
bool board_seed_entropy(const uint8_t seed[BOARD_SEED_BYTES])
{
    hs_keccak_xor_bytes(&generator_state, seed, 0, BOARD_SEED_BYTES);
    advance();
    hs_wipe_stack();
    return true;
}
