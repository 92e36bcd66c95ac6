/* hs_row_product for the Cortex-M3: hs_sum_of_products of portable/modular.h, with its loads in
 * runs. Bounds and aliasing are in core/poly.h. */
#include "core/armv7m/function.inc"
#include "core/params.h"

out      .req r0
a        .req r1
v        .req r2
temp     .req r3
/* r4-r7 hold two pairs of factors. */
low_word .req r8
estimate .req r9
a_far    .req r10    /* the fifth polynomial of a and of v: an offset reaches only four */
v_far    .req r11
q        .req r12
out_end  .req lr

#define POLY_BYTES (4 * HS_N)
#define UNROLLED_BYTES 32

.macro load_factors x, y, term
    .if \term < 4
    ldr     \x, [a, #offset + POLY_BYTES * \term]
    ldr     \y, [v, #offset + POLY_BYTES * \term]
    .elseif \term < HS_L
    ldr     \x, [a_far, #offset + POLY_BYTES * (\term - 4)]
    ldr     \y, [v_far, #offset + POLY_BYTES * (\term - 4)]
    .endif
.endm

.macro accumulate x, y, term
    .if \term < HS_L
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

.macro one_coefficient
    .irp term, 0, 2, 4, 6
    load_factors r4, r5, \term
    load_factors r6, r7, (\term + 1)
    accumulate r4, r5, \term
    accumulate r6, r7, (\term + 1)
    .endr
    add     estimate, #17 * HS_L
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

/* void hs_row_product(hs_poly *out, const hs_poly a_row[HS_L], const hs_poly v[HS_L]) */
function hs_row_product
    push    {r4-r11, lr}
    load_constant q, HS_Q
    add     out_end, out, #POLY_BYTES
    .balign 4
1:  .if HS_L > 4
    add     a_far, a, #4 * POLY_BYTES
    add     v_far, v, #4 * POLY_BYTES
    .endif
    .set offset, 0
    .rept UNROLLED_BYTES / 4
    one_coefficient
    .set offset, offset + 4
    .endr
    adds    a, #UNROLLED_BYTES
    adds    v, #UNROLLED_BYTES
    adds    out, #UNROLLED_BYTES
    cmp     out, out_end
    bne     1b
    pop     {r4-r11, pc}
end_function hs_row_product
