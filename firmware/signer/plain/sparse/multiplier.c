/* c s as a sum of tau rotations of s, four coefficients to a word. They lie HS_STRIDE apart, so
 * every rotation starts on a word. The addresses depend on c alone, which is public. */
#include "signer/plain/sparse/multiplier_state.h"

#include "core/rounding.h"
#include "core/wipe.h"

_Static_assert(2 * HS_ETA * HS_PART_TERMS < 256, "a sum must not carry into the next byte");

int32_t hs_multiplier_load(hs_multiplier *multiplier, const hushsign_key *key, hs_poly *scratch)
{
    hs_wipe(&multiplier->extended[HS_ZERO_RUN], 4 * (size_t)HS_STRIDE);
    uint32_t excess = 0;
    for (size_t index = 0; index < HS_SECRET_POLYS; index++) {
        hs_unpack_secret(scratch, key, index);
#pragma GCC unroll 4
        for (unsigned i = 0; i < HS_STRIDE; i++) {
            const int32_t *field = &scratch->coeff[i];
            uint32_t word = (uint32_t)(field[0] | field[HS_STRIDE] << 8 |
                                       field[2 * HS_STRIDE] << 16 | field[3 * HS_STRIDE] << 24);
            multiplier->secrets[index][i] = word;
            excess |= word + ((127 - (2 * HS_ETA)) * 0x01010101U);
        }
    }
    return -(int32_t)((excess & 0x80808080U) >> 7);
}

void hs_multiplier_set_challenge(hs_multiplier *multiplier, const hs_poly *c)
{
    uint16_t *start = multiplier->starts;
    start[(HS_PARTS * HS_PART_TERMS) - 1] = HS_ZERO_RUN;
#pragma GCC unroll 8
    for (unsigned k = 0; k < HS_N; k++) {
        if (c->coeff[k] != 0) {
            *start++ = (uint16_t)hs_rotation_start(c->coeff[k], k);
        }
    }
    for (size_t part = 0; part < HS_PARTS; part++) {
        start = &multiplier->starts[part * HS_PART_TERMS];
        for (unsigned term = 0; term < HS_PART_TERMS; term++) {
            const unsigned next = term + 1 < HS_PART_TERMS ? term + 1 : 0;
            multiplier->steps[part][term] = (int16_t)(4 * (start[next] - start[term]));
        }
    }
}

static void extend(uint32_t *extended, const uint32_t secret[HS_STRIDE])
{
#pragma GCC unroll 2
    for (const uint32_t *end = secret + HS_STRIDE; secret != end; secret++, extended++) {
        const uint32_t word = *secret;
        const uint32_t negated = (2 * HS_ETA * 0x01010101U) - word;
        extended[0] = extended[2 * HS_N] = word;
        extended[HS_N] = negated;
#pragma GCC unroll 3
        for (size_t j = 1; j < 4; j++) {
            const uint32_t shifted = word >> (8 * j) | negated << (32 - (8 * j));
            extended[j * HS_STRIDE] = shifted;
            extended[HS_N + (j * HS_STRIDE)] = (2 * HS_ETA * 0x01010101U) - shifted;
        }
    }
}

/* Leaves beta - c s in the bytes of sums, added over the parts. */
static void multiply(uint32_t *sums, hs_multiplier *multiplier, unsigned index)
{
    extend(multiplier->extended, multiplier->secrets[index]);
    for (size_t part = 0; part < HS_PARTS; part++) {
        const uint32_t *run = &multiplier->extended[multiplier->starts[part * HS_PART_TERMS]];
        hs_sum_rotations(&sums[part * HS_STRIDE], run, multiplier->steps[part]);
    }
}

HS_ALWAYS_INLINE int32_t add_product(hs_poly *target, const uint32_t *sums, int32_t sign,
                                     int32_t bound)
{
    int32_t margins = 0;
    for (unsigned i = 0; i < HS_STRIDE; i++) {
        const uint32_t first = sums[i];
        const uint32_t second = HS_PARTS == 2 ? sums[HS_STRIDE + i] : 0;
#pragma GCC unroll 4
        for (unsigned j = 0; j < 4; j++) {
            int32_t *const coeff = &target->coeff[i + (j * HS_STRIDE)];
            const uint32_t sum = (first >> (8 * j) & 0xff) + (second >> (8 * j) & 0xff);
            *coeff += sign * (HS_BETA - (int32_t)sum);
            margins |= hs_norm_margin(*coeff, bound);
        }
    }
    return margins;
}

int32_t hs_multiplier_make_r0(hs_multiplier *multiplier, hs_poly *w0, unsigned row,
                              hs_poly *scratch)
{
    multiply((uint32_t *)scratch->coeff, multiplier, row);
    return add_product(w0, (uint32_t *)scratch->coeff, -1, HS_GAMMA2 - HS_BETA);
}

int32_t hs_multiplier_make_z(hs_multiplier *multiplier, hs_poly *y, unsigned column,
                             hs_poly *scratch)
{
    multiply((uint32_t *)scratch->coeff, multiplier, HS_K + column);
    return add_product(y, (uint32_t *)scratch->coeff, 1, HS_GAMMA1 - HS_BETA);
}
