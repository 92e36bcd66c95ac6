/* The order in which share-wise code visits coefficients: here, first to last, drawing nothing.
 * Make picks this header or shuffle/order.h. */
#ifndef HS_ORDER_H
#define HS_ORDER_H

#include "core/pack.h"
#include "core/poly.h"
#include "masking/masks.h"

/* An order of `count` <= 256 items, valid until the next draw of masks. */
static inline const uint8_t *hs_order(hs_masks *masks, unsigned count)
{
    (void)masks;
    (void)count;
    return NULL;
}

/* The same from HS_ORDER_WORDS(count) masks already drawn, for code that holds other masks. */
#define HS_ORDER_WORDS(count) 0

static inline const uint8_t *hs_order_from(const uint32_t *masks, unsigned count)
{
    (void)masks;
    (void)count;
    return NULL;
}

static inline unsigned hs_nth(const uint8_t *order, unsigned n)
{
    (void)order;
    return n;
}

/* The functions of core/poly.h and core/pack.h, with a last argument to draw orders from. */
#define hs_share_ntt(poly, masks)                  ((void)(masks), hs_ntt(poly))
#define hs_share_ntt_of(out, in, masks)            ((void)(masks), hs_ntt_of(out, in))
#define hs_share_inverse_ntt(poly, masks)          ((void)(masks), hs_inverse_ntt(poly))
#define hs_share_row_product(out, a_row, v, masks) ((void)(masks), hs_row_product(out, a_row, v))
#define hs_share_unpack(out, in, bits, masks)                                                      \
    ((void)(masks), hs_unpack(out, (const uint8_t *)(in), bits))

#endif
