/* Keccak-f[1600] as FIPS 202 section 3.2 states it, on 64-bit lanes. */
#include "core/interleave.h"
#include "core/keccak.h"

static const uint8_t rho_offsets[5][5] = {
    {0, 1, 62, 28, 27},  {36, 44, 6, 55, 20}, {3, 10, 43, 25, 39},
    {41, 45, 15, 21, 8}, {18, 2, 61, 56, 14},
};

static uint64_t rotate_left(uint64_t lane, unsigned bits)
{
    return lane << bits | lane >> ((64 - bits) % 64);
}

static uint64_t load_lane(const uint32_t even_odd[2])
{
    hs_lane words = hs_lane_deinterleave(even_odd);
    return (uint64_t)words.second << 32 | words.first;
}

/* Lanes are indexed [y][x]. */
static void run_round(uint64_t lanes[5][5], uint64_t constant)
{
    uint64_t parity[5];
    uint64_t moved[5][5];
#pragma GCC unroll 5
    for (unsigned x = 0; x < 5; x++) {
        parity[x] = lanes[0][x] ^ lanes[1][x] ^ lanes[2][x] ^ lanes[3][x] ^ lanes[4][x];
    }
#pragma GCC unroll 25
    for (unsigned lane = 0; lane < HS_KECCAK_LANES; lane++) {
        unsigned x = lane % 5;
        unsigned y = lane / 5;
        uint64_t theta = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
        moved[(2 * x + 3 * y) % 5][y] = rotate_left(lanes[y][x] ^ theta, rho_offsets[y][x]);
    }
#pragma GCC unroll 25
    for (unsigned lane = 0; lane < HS_KECCAK_LANES; lane++) {
        unsigned x = lane % 5;
        unsigned y = lane / 5;
        lanes[y][x] = moved[y][x] ^ (~moved[y][(x + 1) % 5] & moved[y][(x + 2) % 5]);
    }
    lanes[0][0] ^= constant;
}

void hs_keccak_permute(hs_keccak_state *state)
{
    uint64_t lanes[5][5];
    for (size_t lane = 0; lane < HS_KECCAK_LANES; lane++) {
        lanes[lane / 5][lane % 5] = load_lane(&state->word[2 * lane]);
    }
    for (size_t round = 0; round < HS_KECCAK_ROUNDS; round++) {
        run_round(lanes, load_lane(&hs_keccak_round_constants[2 * round]));
    }
    for (size_t lane = 0; lane < HS_KECCAK_LANES; lane++) {
        uint64_t value = lanes[lane / 5][lane % 5];
        hs_lane words = hs_lane_interleave((hs_lane){(uint32_t)value, (uint32_t)(value >> 32)});
        state->word[2 * lane] = words.first;
        state->word[(2 * lane) + 1] = words.second;
    }
}
