#include "shuffle/layers.h"

#include "modular.h"

HS_ALWAYS_INLINE void butterflies(int32_t *coeff, const uint8_t *order, unsigned level, int forward)
{
    const hs_twiddle *const zetas =
        &hs_zetas[forward ? HS_BUTTERFLIES >> level : (HS_N >> level) - 1];
    const size_t distance = (size_t)1 << level;
#pragma GCC unroll 4
    for (const uint8_t *const end = order + HS_BUTTERFLIES; order != end; order++) {
        const int32_t group = *order >> level;
        int32_t *const ends = coeff + *order + (group << level);
        const hs_twiddle twiddle = zetas[forward ? group : -group];
        const int32_t low = ends[0];
        const int32_t high = ends[distance];
        const int32_t product = hs_twiddle_product(forward ? high : high - low, twiddle);
        ends[0] = low + (forward ? product : high);
        ends[distance] = forward ? low - product : product;
    }
}

void hs_forward_layer(hs_poly *poly, const uint8_t order[HS_BUTTERFLIES], unsigned level)
{
    butterflies(poly->coeff, order, level, 1);
}

void hs_inverse_layer(hs_poly *poly, const uint8_t order[HS_BUTTERFLIES], unsigned level)
{
    butterflies(poly->coeff, order, level, 0);
}
