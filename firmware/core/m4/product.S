/* Sums of coefficient-wise products for the Cortex-M4: accumulate in 64 bits, reduce once.
 * Bounds and aliasing are in core/poly.h. */
#define UNROLLED_BYTES 64
#include "core/armv7m/products.inc"

low             .req r3
high            .req r4
/* r5-r8 hold two pairs of factors. */
a_far           .req r9
v_far           .req r10
q               .req r11
minus_q_inverse .req r12

.macro load_constants
    load_constant q, HS_Q
    load_constant minus_q_inverse, -HS_Q_INVERSE
.endm

.macro accumulate x, y, term, terms
    .if \term < \terms
    smlal   low, high, \x, \y
    .endif
.endm

/* Loads stand together, since all but the first of a run take one cycle. */
.macro one_coefficient terms
    load_factors low, high, 0, \terms
    .irp term, 1, 3, 5, 7
    load_factors r5, r6, \term, \terms
    load_factors r7, r8, (\term + 1), \terms
    .if \term == 1
    smull   low, high, low, high
    .endif
    accumulate r5, r6, \term, \terms
    accumulate r7, r8, (\term + 1), \terms
    .endr
    mul     r5, low, minus_q_inverse
    smlal   low, high, r5, q
    str     high, [out, #offset]
.endm

sum_of_products hs_pointwise_product, 1
sum_of_products hs_row_product, HS_L
sum_of_products hs_public_row_product, (HS_L + 1)
