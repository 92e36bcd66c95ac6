/* The loop of a sum of coefficient-wise products. The including file names the registers `a_far`
 * and `v_far`, and gives UNROLLED_BYTES and the macros `load_constants` and `one_coefficient`. */
#include "core/armv7m/function.inc"
#include "core/params.h"

#define POLY_BYTES (4 * HS_N)

out     .req r0
a       .req r1
v       .req r2
out_end .req lr

/* An offset reaches only four polynomials, so a_far and v_far point to the fifth. */
.macro load_factors x, y, term, terms
    .if \term < \terms && \term < 4
    ldr     \x, [a, #offset + POLY_BYTES * \term]
    ldr     \y, [v, #offset + POLY_BYTES * \term]
    .elseif \term < \terms
    ldr     \x, [a_far, #offset + POLY_BYTES * (\term - 4)]
    ldr     \y, [v_far, #offset + POLY_BYTES * (\term - 4)]
    .endif
.endm

/* void name(hs_poly *out, const hs_poly a[terms], const hs_poly v[terms]) */
.macro sum_of_products name, terms
function \name
    push    {r4-r11, lr}
    load_constants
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
