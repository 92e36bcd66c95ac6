#include "core/sample.h"

#include "core/interleave.h"
#include "core/shake.h"
#include "core/wipe.h"

/* Three lanes hold eight 24-bit candidates, and a SHAKE128 block seven such groups. */
#define GROUP_WORDS      6
#define GROUP_CANDIDATES 8

HS_ALWAYS_INLINE int32_t *keep_if_below_q(int32_t *out, uint32_t candidate)
{
    candidate &= (1U << HS_Q_BITS) - 1;
    if (__builtin_expect(candidate < HS_Q, 1)) {
        *out++ = (int32_t)candidate;
    }
    return out;
}

HS_ALWAYS_INLINE int32_t *sample_three_words(int32_t *out, uint32_t a, uint32_t b, uint32_t c)
{
    out = keep_if_below_q(out, a);
    out = keep_if_below_q(out, a >> 24 | b << 8);
    out = keep_if_below_q(out, b >> 16 | c << 16);
    return keep_if_below_q(out, c >> 8);
}

/* Reads groups from an HS_SPONGE_BLOCK. Returns the end of what it wrote. */
static int32_t *sample_groups(int32_t *out, const uint32_t *words, size_t groups)
{
    for (const uint32_t *end = words + (groups * GROUP_WORDS); words != end; words += GROUP_WORDS) {
        hs_lane first = hs_sponge_lane(words);
        hs_lane second = hs_sponge_lane(words + 2);
        out = sample_three_words(out, first.first, first.second, second.first);
        hs_lane third = hs_sponge_lane(words + 4);
        out = sample_three_words(out, second.second, third.first, third.second);
    }
    return out;
}

/* Fills [out, end) as far as one block goes. */
static int32_t *sample_block(int32_t *out, const int32_t *end, const KeccakP1600_state *state)
{
    const uint32_t *block = HS_SPONGE_BLOCK(state);
    const size_t block_groups = HS_SHAKE128_RATE / 4 / GROUP_WORDS;
    size_t group = (size_t)(end - out) / GROUP_CANDIDATES; /* these cannot overrun */
    group = group < block_groups ? group : block_groups;
    out = sample_groups(out, block, group);
    for (; group < block_groups && out != end; group++) {
        int32_t spare[GROUP_CANDIDATES];
        const int32_t *spare_end = sample_groups(spare, &block[group * GROUP_WORDS], 1);
        for (const int32_t *next = spare; next != spare_end && out != end; next++) {
            *out++ = *next;
        }
    }
    return out;
}

void hs_expand_a_row(hs_poly a_row[HS_L], const uint8_t rho[HS_SEED_BYTES], unsigned row)
{
    for (unsigned column = 0; column < HS_L; column++) {
        const uint8_t indices[2] = {(uint8_t)column, (uint8_t)row};
        hs_shake shake;
        hs_shake_init(&shake, HS_SHAKE128_RATE);
        hs_shake_absorb(&shake, rho, HS_SEED_BYTES);
        hs_shake_absorb(&shake, indices, sizeof indices);
        hs_shake_finish(&shake);

        int32_t *out = a_row[column].coeff;
        for (const int32_t *end = out + HS_N; out != end;) {
            KeccakP1600_Permute_24rounds(&shake.state);
            out = sample_block(out, end, &shake.state);
        }
    }
}

void hs_sample_in_ball_with(hs_poly *c, const uint8_t commitment[HS_COMMITMENT_BYTES],
                            hs_shake *shake)
{
    hs_shake_init(shake, HS_SHAKE256_RATE);
    hs_shake_absorb(shake, commitment, HS_COMMITMENT_BYTES);
    hs_shake_finish(shake);

    uint64_t signs;
    hs_shake_squeeze(shake, (uint8_t *)&signs, sizeof signs);
    hs_wipe(c, sizeof *c);

    uint8_t positions[32];
    for (size_t i = HS_N - HS_TAU, next = 0; i < HS_N; next = (next + 1) % sizeof positions) {
        if (next == 0) {
            hs_shake_squeeze(shake, positions, sizeof positions);
        }
        size_t position = positions[next];
        if (position <= i) {
            c->coeff[i++] = c->coeff[position];
            c->coeff[position] = 1 - (2 * (int32_t)(signs & 1));
            signs >>= 1;
        }
    }
}

void hs_sample_in_ball(hs_poly *c, const uint8_t commitment[HS_COMMITMENT_BYTES])
{
    hs_shake shake;
    hs_sample_in_ball_with(c, commitment, &shake);
}
