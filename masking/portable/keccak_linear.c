#include <string.h>

#include "masking/keccak.h"

typedef struct {
    uint32_t even, odd;
} lane;

static uint32_t rotate_word(uint32_t word, unsigned bits)
{
    return word << bits % 32 | word >> (32 - bits) % 32;
}

static lane rotate_lane(lane value, unsigned bits)
{
    if (bits % 2 == 0) {
        return (lane){rotate_word(value.even, bits / 2), rotate_word(value.odd, bits / 2)};
    }
    return (lane){rotate_word(value.odd, bits / 2 + 1), rotate_word(value.even, bits / 2)};
}

static lane xor_lanes(lane a, lane b)
{
    return (lane){a.even ^ b.even, a.odd ^ b.odd};
}

static void linear_layers(hs_keccak_share *share)
{
    lane state[5][5];
    lane rows[5][HS_ROW_WORDS / 2];
    lane parity[5] = {{0}};
    memcpy(state, &share->state, sizeof state);
    for (unsigned j = 0; j < HS_KECCAK_LANES; j++) {
        parity[j % 5] = xor_lanes(parity[j % 5], state[j / 5][j % 5]);
    }
    /* Lane (0, 0), then the walk of FIPS 202 algorithm 2, each of whose steps is pi. */
    for (unsigned t = 0, x = 0, y = 0; t < HS_KECCAK_LANES; t++) {
        const lane effect = xor_lanes(parity[(x + 4) % 5], rotate_lane(parity[(x + 1) % 5], 1));
        const unsigned row = (2 * x + 3 * y) % 5;
        rows[row][y] = rotate_lane(xor_lanes(state[y][x], effect), t * (t + 1) / 2 % 64);
        x = t == 0 ? 1 : y;
        y = row;
    }
    for (unsigned y = 0; y < 5; y++) {
        rows[y][5] = rows[y][0];
        rows[y][6] = rows[y][1];
    }
    memcpy(share->rows, rows, sizeof rows);
}

void hs_kernel_keccak_linear(hs_keccak_share *shares, unsigned count, const uint32_t constant[2])
{
    shares->state.word[0] ^= constant[0];
    shares->state.word[1] ^= constant[1];
    for (unsigned i = 0; i < count; i++) {
        linear_layers(&shares[i]);
    }
}
