/* Sums of coefficient-wise products for the Cortex-M4: accumulate in 64 bits, reduce once.
 * Bounds and aliasing are in core/poly.h. */
#include "core/armv7m/function.inc"
#include "core/params.h"

out     .req r0
a       .req r1
v       .req r2
low     .req r3
high    .req r4
/* r5-r8 hold two pairs of factors. */
a_far   .req r9     /* the fifth polynomial of a and of v: an offset reaches only four */
v_far   .req r10
q       .req r11
minus_q_inverse .req r12
out_end .req lr

#define POLY_BYTES (4 * HS_N)
#define UNROLLED_BYTES 64

.macro load_factors x, y, term, terms
    .if \term < \terms && \term < 4
    ldr     \x, [a, #offset + POLY_BYTES * \term]
    ldr     \y, [v, #offset + POLY_BYTES * \term]
    .elseif \term < \terms
    ldr     \x, [a_far, #offset + POLY_BYTES * (\term - 4)]
    ldr     \y, [v_far, #offset + POLY_BYTES * (\term - 4)]
    .endif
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

/* void name(hs_poly *out, const hs_poly a[terms], const hs_poly v[terms]) */
.macro sum_of_products name, terms
function \name
    push    {r4-r11, lr}
    load_constant q, HS_Q
    load_constant minus_q_inverse, -HS_Q_INVERSE
    add     out_end, out, #POLY_BYTES
    .balign 4
1:  .if \terms > 4
    add     a_far, a, #4 * POLY_BYTES
    add     v_far, v, #4 * POLY_BYTES
    .endif
    .set offset, 0
    .rept UNROLLED_BYTES / 4
    one_coefficient \terms
    .set offset, offset + 4
    .endr
    adds    a, #UNROLLED_BYTES
    adds    v, #UNROLLED_BYTES
    adds    out, #UNROLLED_BYTES
    cmp     out, out_end
    bne     1b
    pop     {r4-r11, pc}
end_function \name
.endm

sum_of_products hs_pointwise_product, 1
sum_of_products hs_row_product, HS_L
sum_of_products hs_public_row_product, (HS_L + 1)
