/* The loops of shuffle/layers.h, around a CPU's `begin_level` and `butterfly` macros. Each level has
 * a loop of its own, so that shifts and offsets are immediates. */
#include "core/armv7m/function.inc"
#include "core/params.h"

poly      .req r0
order     .req r1
indices   .req r7   /* four of the order */
order_end .req r12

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
