/* hs_row_product for the Cortex-M3: hs_sum_of_products of portable/modular.h, with its loads in
 * runs. Bounds and aliasing are in core/poly.h. */
#define UNROLLED_BYTES 32
#include "core/armv7m/products.inc"

temp     .req r3
/* r4-r7 hold two pairs of factors. */
low_word .req r8
estimate .req r9
a_far    .req r10
v_far    .req r11
q        .req r12

.macro load_constants
    load_constant q, HS_Q
.endm

.macro accumulate x, y, term, terms
    .if \term < \terms
    asrs    temp, \y, #19
    muls    temp, \x, temp
    .if \term == 0
    mul     low_word, \x, \y
    asr     estimate, temp, #5
    .else
    mla     low_word, \x, \y, low_word
    add     estimate, estimate, temp, asr #5
    .endif
    lsrs    \x, #10
    ubfx    \y, \y, #0, #19
    muls    \x, \y, \x
    add     estimate, estimate, \x, lsr #14
    .endif
.endm

.macro one_coefficient terms
    .irp term, 0, 2, 4, 6
    load_factors r4, r5, \term, \terms
    load_factors r6, r7, (\term + 1), \terms
    accumulate r4, r5, \term, \terms
    accumulate r6, r7, (\term + 1), \terms
    .endr
    add     estimate, #17 * \terms
    add     temp, estimate, estimate, asr #10
    add     temp, temp, estimate, asr #20
    sub     temp, temp, estimate, asr #23
    mul     temp, temp, q
    sub     low_word, low_word, temp, lsl #1
    add     temp, low_word, #1 << (HS_Q_BITS - 1)
    asrs    temp, #HS_Q_BITS
    mls     temp, temp, q, low_word
    str     temp, [out, #offset]
.endm

sum_of_products hs_row_product, HS_L
