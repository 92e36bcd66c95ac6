/* hs_sum_rotations: eight words of the sum at a time, in r4-r11, at 20 cycles a term. The steps
 * are copied to the stack, where they need no register to reach them. */
#include "core/armv7m/function.inc"
#include "signer/plain/sparse/sum.h"

run  .req r1
step .req r2
#define STEP_BYTES ((2 * HS_PART_TERMS + 3) & ~3)
#define SUMS       [sp, #STEP_BYTES]
#define SUMS_END   [sp, #STEP_BYTES + 4]

.macro add_four a, b, c, d
    add     \a, r0
    add     \b, r3
    add     \c, r12
    add     \d, lr
.endm

function hs_sum_rotations
    add     r3, r0, #4 * HS_STRIDE
    push    {r0, r3, r4-r11, lr}
    sub     sp, #STEP_BYTES
    .set copied, 0
    .rept HS_PART_TERMS / 2
    ldr     r3, [r2, #copied]
    str     r3, [sp, #copied]
    .set copied, copied + 4
    .endr
    .if HS_PART_TERMS % 2
    ldrh    r3, [r2, #copied]
    strh    r3, [sp, #copied]
    .endif
    .balign 4
1:  .set term, 0
    .rept HS_PART_TERMS
    .if term == 0
    ldm     run, {r4-r11}
    ldrsh   step, [sp]
    .else
    ldm     run, {r0, r3, r12, lr}
    add_four r4, r5, r6, r7
    ldr     r0, [run, #16]
    ldr     r3, [run, #20]
    ldr     r12, [run, #24]
    ldr     lr, [run, #28]
    ldrsh   step, [sp, #2 * term]
    add_four r8, r9, r10, r11
    .endif
    add     run, step
    .set term, term + 1
    .endr
    adds    run, #32
    ldr     r0, SUMS
    ldr     r3, SUMS_END
    stm     r0!, {r4-r11}
    str     r0, SUMS
    cmp     r0, r3
    bne     1b
    add     sp, #STEP_BYTES + 8
    pop     {r4-r11, pc}
end_function hs_sum_rotations
