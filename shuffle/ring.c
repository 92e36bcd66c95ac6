#include "shuffle/ring.h"

#include "core/zetas.h"
#include "montgomery.h"
#include "shuffle/permutation.h"

/* A pass has a frame of its own, so that no coefficient is in a register when the next order is
 * drawn, and none is saved deep in the stack. */
#define PASS static __attribute__((noinline))

enum {
    LAYERS = 8,
    BUTTERFLIES = HS_N / 2
};

/* A butterfly's ends are 2^level apart. Its group chooses the twiddle. */
HS_ALWAYS_INLINE void butterflies(int32_t *coeff, const uint8_t *order, unsigned level, int forward)
{
    const int32_t *const zetas = &hs_zetas[forward ? BUTTERFLIES >> level : (HS_N >> level) - 1];
    const size_t distance = (size_t)1 << level;
#pragma GCC unroll 4
    for (const uint8_t *const end = order + BUTTERFLIES; order != end; order++) {
        const int32_t group = *order >> level;
        int32_t *const ends = coeff + *order + (group << level);
        const int32_t twiddle = zetas[forward ? group : -group];
        const int32_t low = ends[0];
        const int32_t high = ends[distance];
        const int32_t product = hs_montgomery_multiply(forward ? high : high - low, twiddle);
        ends[0] = low + (forward ? product : high);
        ends[distance] = forward ? low - product : product;
    }
}

PASS void forward_layer(hs_poly *poly, const uint8_t *order, unsigned level)
{
    butterflies(poly->coeff, order, level, 1);
}

PASS void inverse_layer(hs_poly *poly, const uint8_t *order, unsigned level)
{
    butterflies(poly->coeff, order, level, 0);
}

PASS void scale(hs_poly *poly, const uint8_t *order)
{
    const int32_t factor = hs_inverse_ntt_scale[0];
#pragma GCC unroll 8
    for (unsigned n = 0; n < HS_N; n++) {
        poly->coeff[order[n]] = hs_montgomery_multiply(poly->coeff[order[n]], factor);
    }
}

void hs_shuffled_ntt(hs_poly *poly, hs_masks *masks)
{
    for (unsigned level = LAYERS; level-- > 0;) {
        forward_layer(poly, hs_draw_permutation(masks, BUTTERFLIES), level);
    }
}

void hs_shuffled_inverse_ntt(hs_poly *poly, hs_masks *masks)
{
    for (unsigned level = 0; level < LAYERS; level++) {
        inverse_layer(poly, hs_draw_permutation(masks, BUTTERFLIES), level);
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
