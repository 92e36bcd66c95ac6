/* |c s| <= beta < 2^9, so two secret polynomials share one transform as s + 2^10 s', and one
 * inverse NTT gives both products. */
#include "signer/plain/paired/multiplier_state.h"

#include "core/public.h"
#include "core/rounding.h"

#define PAIR_SHIFT 10
_Static_assert(HS_BETA < 1 << (PAIR_SHIFT - 1), "c s must fit its half of a pair");

int32_t hs_multiplier_load(hs_multiplier *multiplier, const hushsign_key *key, hs_poly *scratch)
{
    int32_t margins = 0;
    for (size_t index = 0; index < HS_SECRET_POLYS; index += 2) {
        hs_poly *pair = &multiplier->pairs[index / 2];
        hs_unpack_secret(pair, key, index);
        /* An odd one out is paired with itself. */
        hs_unpack_secret(scratch, key, index + 1 < HS_SECRET_POLYS ? index + 1 : index);
#pragma GCC unroll 4
        for (unsigned i = 0; i < HS_N; i++) {
            int32_t first = HS_ETA - pair->coeff[i];
            int32_t second = HS_ETA - scratch->coeff[i];
            margins |= (first + HS_ETA) | (second + HS_ETA);
            pair->coeff[i] = first + (second * (1 << PAIR_SHIFT));
        }
        hs_ntt(pair);
    }
    return margins;
}

void hs_multiplier_set_challenge(hs_multiplier *multiplier, const hs_poly *c)
{
    hs_public_ntt_of(&multiplier->challenge, c);
}

/* target += sign * c * secret[index]; returns the OR of its margins to the bound. An even index
 * computes the pair's product, and leaves the second half in scratch for the next call. */
HS_ALWAYS_INLINE int32_t add_product(hs_multiplier *multiplier, hs_poly *target, unsigned index,
                                     hs_poly *scratch, int32_t sign, int32_t bound)
{
    int32_t *product = scratch->coeff;
    int32_t margins = 0;
    if (index % 2 == 0) {
        hs_pointwise_product(scratch, &multiplier->challenge, &multiplier->pairs[index / 2]);
        hs_inverse_ntt(scratch);
#pragma GCC unroll 4
        for (unsigned i = 0; i < HS_N; i++) {
            int32_t both = hs_centre_small(product[i]);
            int32_t second = (both + (1 << (PAIR_SHIFT - 1))) >> PAIR_SHIFT;
            int32_t sum = target->coeff[i] + (sign * (both - (second * (1 << PAIR_SHIFT))));
            product[i] = second;
            target->coeff[i] = sum;
            margins |= hs_norm_margin(sum, bound);
        }
    } else {
#pragma GCC unroll 4
        for (unsigned i = 0; i < HS_N; i++) {
            target->coeff[i] += sign * product[i];
            margins |= hs_norm_margin(target->coeff[i], bound);
        }
    }
    return margins;
}

int32_t hs_multiplier_make_r0(hs_multiplier *multiplier, hs_poly *w0, unsigned row,
                              hs_poly *scratch)
{
    return add_product(multiplier, w0, row, scratch, -1, HS_GAMMA2 - HS_BETA);
}

int32_t hs_multiplier_make_z(hs_multiplier *multiplier, hs_poly *y, unsigned column,
                             hs_poly *scratch)
{
    return add_product(multiplier, y, HS_K + column, scratch, 1, HS_GAMMA1 - HS_BETA);
}
