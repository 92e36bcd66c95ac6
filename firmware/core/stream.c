#include "core/stream.h"

#include "core/rounding.h"
#include "modular.h"

void hs_ntt_to_narrow(hs_narrow_poly *out, hs_slot *slot)
{
    hs_ntt(&slot->poly);
    /* Downwards, so that no coefficient is overwritten before it is read. */
#pragma GCC unroll 4
    for (size_t i = HS_N; i > 0; i--) {
        hs_narrow_set(out, i - 1, hs_centre_small(slot->poly.coeff[i - 1]));
    }
}

void hs_inverse_ntt_of_narrow(hs_poly *out, const hs_narrow_poly *sum)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < HS_N; i++) {
        out->coeff[i] = hs_narrow_get(sum, i);
    }
    hs_inverse_ntt(out);
}

HS_ALWAYS_INLINE void add_term(hs_narrow_poly *sum, int32_t a, const hs_narrow_poly *v, size_t i)
{
    const int32_t term = hs_product(a, hs_narrow_get(v, i));
    hs_narrow_set(sum, i, hs_centre_small(hs_narrow_get(sum, i) + term));
}

/* Goes on from coefficient i with the chunk's candidates, and returns the next coefficient. It has
 * a frame of its own, which does not stand above the permutation's. */
static __attribute__((noinline)) size_t add_chunk(hs_narrow_poly *sum, const hs_slot *slot,
                                                  size_t i)
{
#pragma GCC unroll 16
    for (size_t offset = 0; offset < HS_CHUNK_BYTES; offset += 3) {
        /* The last word of the chunk is read from a byte earlier, so as to stay inside it. */
        const uint32_t word = offset + 4 <= HS_CHUNK_BYTES
                                  ? hs_load_word(&slot->chunk[offset])
                                  : hs_load_word(&slot->chunk[offset - 1]) >> 8;
        const int32_t candidate = (int32_t)(word & ((1U << HS_Q_BITS) - 1));
        if (__builtin_expect(candidate < HS_Q, 1)) {
            add_term(sum, candidate, &slot->narrow, i);
            if (++i == HS_N) {
                break;
            }
        }
    }
    return i;
}

void hs_add_sampled_product(hs_narrow_poly *sum, hs_slot *slot, const uint8_t rho[HS_SEED_BYTES],
                            unsigned row, unsigned column)
{
    slot->chunk[0] = (uint8_t)column;
    slot->chunk[1] = (uint8_t)row;
    hs_shake_init(&slot->shake, HS_SHAKE128_RATE);
    hs_shake_absorb(&slot->shake, rho, HS_SEED_BYTES);
    hs_shake_absorb(&slot->shake, slot->chunk, 2);
    hs_shake_finish(&slot->shake);
    for (size_t i = 0; i < HS_N; i = add_chunk(sum, slot, i)) {
        hs_shake_squeeze(&slot->shake, slot->chunk, HS_CHUNK_BYTES);
    }
}

void hs_add_stored_product(hs_narrow_poly *sum, const hs_poly *a, const hs_narrow_poly *v)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < HS_N; i++) {
        add_term(sum, a->coeff[i], v, i);
    }
}

void hs_multiply_narrow(hs_narrow_poly *product, const hs_narrow_poly *v)
{
#pragma GCC unroll 2
    for (size_t i = 0; i < HS_N; i++) {
        const int32_t factor = hs_canonical(hs_narrow_get(product, i));
        hs_narrow_set(product, i, hs_product(factor, hs_narrow_get(v, i)));
    }
}
