#include "shuffle/ring.h"

#include "modular.h"
#include "shuffle/layers.h"
#include "shuffle/permutation.h"

enum {
    LAYERS = 8
};

/* Like a layer, it has a frame of its own. */
__attribute__((noinline)) static void scale(hs_poly *poly, const uint8_t *order)
{
    const hs_twiddle factor = hs_inverse_ntt_scale[0];
#pragma GCC unroll 8
    for (unsigned n = 0; n < HS_N; n++) {
        poly->coeff[order[n]] = hs_reduced_twiddle_product(poly->coeff[order[n]], factor);
    }
}

void hs_shuffled_ntt(hs_poly *poly, hs_masks *masks)
{
    for (unsigned level = LAYERS; level-- > 0;) {
        hs_forward_layer(poly, hs_draw_permutation(masks, HS_BUTTERFLIES), level);
    }
}

void hs_shuffled_inverse_ntt(hs_poly *poly, hs_masks *masks)
{
    for (unsigned level = 0; level < LAYERS; level++) {
        hs_inverse_layer(poly, hs_draw_permutation(masks, HS_BUTTERFLIES), level);
    }
    scale(poly, hs_draw_permutation(masks, HS_N));
}

void hs_shuffled_row_product(hs_poly *out, const hs_poly a_row[HS_L], const hs_poly v[HS_L],
                             hs_masks *masks)
{
    const uint8_t *const order = hs_draw_permutation(masks, HS_N);
    for (unsigned n = 0; n < HS_N; n++) {
        out->coeff[order[n]] = hs_sum_of_products(a_row, v, HS_L, order[n]);
    }
}

void hs_shuffled_unpack(hs_poly *out, const uint32_t *in, unsigned bits, hs_masks *masks)
{
    const uint8_t *const order = hs_draw_permutation(masks, HS_N);
#pragma GCC unroll 4
    for (unsigned n = 0; n < HS_N; n++) {
        out->coeff[order[n]] = (int32_t)hs_packed_field(in, bits, order[n]);
    }
}
