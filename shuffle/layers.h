/* One layer of the NTT or its inverse, with its butterflies in a given order.
 *
 * Butterfly b of a layer has its ends 2^level apart, and its group b >> level chooses the twiddle.
 * A layer has a frame of its own, so no coefficient is in a register when the next order is drawn.
 */
#ifndef HS_SHUFFLE_LAYERS_H
#define HS_SHUFFLE_LAYERS_H

#include "core/poly.h"

enum {
    HS_BUTTERFLIES = HS_N / 2
};

/* `order` is word-aligned, and level < 8. */
void hs_forward_layer(hs_poly *poly, const uint8_t order[HS_BUTTERFLIES], unsigned level);
void hs_inverse_layer(hs_poly *poly, const uint8_t order[HS_BUTTERFLIES], unsigned level);

#endif
