/* shuffle/layers.h for the Cortex-M4, in 16 cycles a butterfly. Each level has a loop of its own,
 * so that shifts and offsets are immediates. */
#include "core/armv7m/function.inc"
#include "core/params.h"

poly      .req r0
order     .req r1
place     .req r2
twiddle   .req r3
low       .req r4
high      .req r5
spare     .req r6
indices   .req r7   /* four of the order */
reversed  .req r8   /* their complement: the inverse reads its twiddles backwards */
zetas     .req r9
q_inverse .req r10
minus_q   .req r11
order_end .req r12

/* high = high * twiddle * 2^-32 mod q */
.macro multiply
    smull twiddle, high, high, twiddle
    mul spare, twiddle, q_inverse
    smlal twiddle, high, spare, minus_q
.endm

.macro butterfly forward, level, byte
    ubfx place, indices, #8 * \byte, #7
    .if \level == 7
    ldr twiddle, [zetas]
    .else
    ubfx twiddle, indices, #8 * \byte + \level, #7 - \level
    add place, place, twiddle, lsl #\level
    .endif
    add place, poly, place, lsl #2
    .if \level < 7
    .if !\forward
    ubfx twiddle, reversed, #8 * \byte + \level, #7 - \level
    .endif
    ldr twiddle, [zetas, twiddle, lsl #2]
    .endif
    ldr high, [place, #4 << \level]
    ldr low, [place]
    .if \forward
    multiply
    add spare, low, high
    sub high, low, high
    str spare, [place]
    .else
    add spare, low, high
    sub high, high, low
    str spare, [place]
    multiply
    .endif
    str high, [place, #4 << \level]
.endm

.macro layers name, forward
function \name
    push {r4-r11}
    load_constant q_inverse, HS_Q_INVERSE
    load_constant minus_q, -HS_Q
    add order_end, order, #HS_N / 2
    tbh [pc, r2, lsl #1]
0:
    .irp level, 0, 1, 2, 3, 4, 5, 6, 7
    .hword (.L\name\level - 0b) / 2
    .endr
    .irp level, 0, 1, 2, 3, 4, 5, 6, 7
.L\name\level:
    load_constant zetas, hs_zetas + (4 * HS_N / 2 >> \level)
1:
    ldr indices, [order], #4
    .if !\forward
    mvn reversed, indices
    .endif
    .irp byte, 0, 1, 2, 3
    butterfly \forward, \level, \byte
    .endr
    cmp order, order_end
    bne 1b
    pop {r4-r11}
    bx lr
    .endr
end_function \name
.endm

layers hs_forward_layer, 1
layers hs_inverse_layer, 0
