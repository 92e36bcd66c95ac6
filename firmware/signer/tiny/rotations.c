#include "signer/tiny/rotations.h"

#include "core/bytes.h"
#include "core/pack.h"

/* So many fields of a secret add up within a byte. */
#define TERMS_IN_A_BYTE (255 / (2 * HS_ETA))
#define T0_LANES        8

void hs_terms_of(hs_challenge_terms *terms, const hs_poly *c)
{
    uint16_t *start = terms->starts;
    for (unsigned k = 0; k < HS_N; k++) {
        if (c->coeff[k] != 0) {
            /* X^k s starts k before s, and -X^k s starts k before the second -s. */
            *start++ = (uint16_t)((c->coeff[k] > 0 ? HS_N : 2 * HS_N) - k);
        }
    }
}

/* A byte holds eta - coefficient. The last copy is written first, over fields already read. */
void hs_extend_secret(hs_slot *slot, const uint8_t packed[HS_ETA_BYTES])
{
    uint8_t *const extended = slot->narrow.bytes;
    hs_unpack(&slot->poly, packed, HS_ETA_BITS);
#pragma GCC unroll 8
    for (size_t i = HS_N; i > 0; i--) {
        extended[(2 * (size_t)HS_N) + i - 1] = (uint8_t)((2 * HS_ETA) - slot->poly.coeff[i - 1]);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < HS_N; i += 4) {
        const uint32_t negated = hs_load_word(&extended[(2 * (size_t)HS_N) + i]);
        hs_store_word(&extended[i], negated);
        hs_store_word(&extended[HS_N + i], (2 * HS_ETA * 0x01010101U) - negated);
    }
}

void hs_secret_product(int16_t out[HS_BLOCK], const hs_challenge_terms *c, const hs_slot *slot,
                       size_t first)
{
#pragma GCC unroll 2
    for (size_t part = 0; part < HS_TAU; part += TERMS_IN_A_BYTE) {
        const size_t end = part + TERMS_IN_A_BYTE < HS_TAU ? part + TERMS_IN_A_BYTE : HS_TAU;
        uint32_t sums[HS_BLOCK / 4] = {0};
        for (size_t term = part; term < end; term++) {
            const uint8_t *run = &slot->narrow.bytes[first + c->starts[term]];
#pragma GCC unroll 4
            for (size_t i = 0; i < HS_BLOCK / 4; i++) {
                sums[i] += hs_load_word(&run[4 * i]);
            }
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < HS_BLOCK; i++) {
            const int32_t sum = (int32_t)(sums[i / 4] >> (8 * (i % 4)) & 0xff);
            out[i] = (int16_t)((part == 0 ? HS_BETA : out[i]) - sum);
        }
    }
}

/* Halfwords leave room for -t0, t0 only: a term that starts beyond is subtracted instead. */
void hs_extend_t0(hs_slot *slot, const uint8_t packed[HS_T0_BYTES])
{
    int16_t *const extended = (int16_t *)slot;
    hs_unpack_t0(&slot->poly, packed);
    for (size_t i = HS_N; i > 0; i--) {
        extended[HS_N + i - 1] = (int16_t)slot->poly.coeff[i - 1];
    }
    for (size_t i = 0; i < HS_N; i++) {
        extended[i] = (int16_t)-extended[HS_N + i];
    }
}

void hs_t0_product(int32_t out[HS_BLOCK], const hs_challenge_terms *c, const hs_slot *slot,
                   size_t first)
{
    for (size_t done = 0; done < HS_BLOCK; done += T0_LANES) {
        const int16_t *const extended = (const int16_t *)slot + first + done;
        int32_t sums[T0_LANES] = {0};
        for (size_t term = 0; term < HS_TAU; term++) {
            const size_t offset = c->starts[term] - 1U;
            const int32_t sign = offset < HS_N ? 1 : -1;
            const int16_t *const run = &extended[1 + (offset % HS_N)];
#pragma GCC unroll 8
            for (size_t i = 0; i < T0_LANES; i++) {
                sums[i] += sign * run[i];
            }
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < T0_LANES; i++) {
            out[done + i] = sums[i];
        }
    }
}
