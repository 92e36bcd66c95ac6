/* shuffle/layers.h for the Cortex-M3, in 26 cycles a butterfly and with no long multiply. */
#include "core/m3/twiddle_product.inc"
#include "shuffle/armv7m/layers.inc"

temp          .req r3
third         .req r8
zetas         .req r9   /* group 0's hs_twiddle: the inverse reads backwards from it */
q             .req r10
quotient_high .req r11
quotient_low  .req lr

.macro twist
    multiply high, quotient_high, quotient_low
.endm

.macro load_twiddle address
    ldr quotient_high, [\address]
    ldr quotient_low, [\address, #4]
    ldr third, [\address, #8]
.endm

.macro begin_level forward, level
    load_constant q, HS_Q
    .if \forward
    load_constant zetas, hs_zetas + (16 * HS_N / 2 >> \level)
    .else
    load_constant zetas, hs_zetas + (16 * HS_N >> \level) - 16
    .endif
    .if \level == 7
    load_twiddle zetas
    .endif
.endm

.macro locate forward, level, byte
    ubfx place, indices, #8 * \byte, #7
    .if \level < 7
    ubfx temp, indices, #8 * \byte + \level, #7 - \level
    add place, place, temp, lsl #\level
    .if \forward
    add temp, zetas, temp, lsl #4
    .else
    sub temp, zetas, temp, lsl #4
    .endif
    .endif
    add place, poly, place, lsl #2
    .if \level < 7
    load_twiddle temp
    .endif
.endm

layers hs_forward_layer, 1
layers hs_inverse_layer, 0
