/* shuffle/layers.h for the Cortex-M4, in 16 cycles a butterfly. */
#include "shuffle/armv7m/layers.inc"

twiddle   .req r3
reversed  .req r8   /* their complement: the inverse reads its twiddles backwards */
zetas     .req r9
q_inverse .req r10
minus_q   .req r11

/* high = high * twiddle * 2^-32 mod q */
.macro twist
    smull twiddle, high, high, twiddle
    mul spare, twiddle, q_inverse
    smlal twiddle, high, spare, minus_q
.endm

.macro begin_level forward, level
    load_constant q_inverse, HS_Q_INVERSE
    load_constant minus_q, -HS_Q
    load_constant zetas, hs_zetas + (4 * HS_N / 2 >> \level)
.endm

.macro locate forward, level, byte
    .if !\forward && \byte == 0
    mvn reversed, indices
    .endif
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
.endm

layers hs_forward_layer, 1
layers hs_inverse_layer, 0
