/* The loops of shuffle/layers.h. Each level has its own, so that shifts and offsets are immediates.
 * A CPU gives three macros: `begin_level`; `locate`, which points `place` at a butterfly's low end
 * and loads its twiddle; and `twist`, which multiplies `high` by that. */
#include "core/armv7m/function.inc"
#include "core/params.h"

poly      .req r0
order     .req r1
place     .req r2
low       .req r4
high      .req r5
spare     .req r6
indices   .req r7   /* four of the order */
order_end .req r12

.macro butterfly forward, level, byte
    locate \forward, \level, \byte
    ldr high, [place, #4 << \level]
    ldr low, [place]
    .if \forward
    twist
    add spare, low, high
    sub high, low, high
    str spare, [place]
    .else
    add spare, low, high
    sub high, high, low
    str spare, [place]
    twist
    .endif
    str high, [place, #4 << \level]
.endm

.macro layers name, forward
function \name
    push {r4-r11, lr}
    add order_end, order, #HS_N / 2
    tbh [pc, r2, lsl #1]
0:
    .irp level, 0, 1, 2, 3, 4, 5, 6, 7
    .hword (.L\name\level - 0b) / 2
    .endr
    .irp level, 0, 1, 2, 3, 4, 5, 6, 7
.L\name\level:
    begin_level \forward, \level
1:
    ldr indices, [order], #4
    .irp byte, 0, 1, 2, 3
    butterfly \forward, \level, \byte
    .endr
    cmp order, order_end
    bne 1b
    pop {r4-r11, pc}
    .endr
end_function \name
.endm
