/* Sparse multiplication with packed additions: four coefficients a word, or two for 9 bits.
 * Share-wise; the stack only ever holds saved registers and the public offsets. */
#include "core/armv7m/function.inc"
#include "core/params.h"

#if 2 * HS_BETA < 256
#define LANE_BITS 8
#define LANE_ADD uadd8
#define LANE_SUBTRACT usub8
#else
#define LANE_BITS 16
#define LANE_ADD uadd16
#define LANE_SUBTRACT usub16
#endif
#define POLY_BYTES (HS_N * LANE_BITS / 8)
#define FRAME_BYTES (4 * HS_TAU + 4)


/* Stores word \this of s, shifted by each number of lanes towards word \next, and its negation,
 * in every row of the rotations. r4: this word's place in row 0. r5: zero. */
.macro store_rotations this, next
    .set row, 0
    .rept 32 / LANE_BITS
    .if row == 0
    LANE_SUBTRACT r9, r5, \this
    str \this, [r4]
    str \this, [r4, #2 * POLY_BYTES]
    .else
    lsr r8, \this, #row * LANE_BITS
    orr r8, r8, \next, lsl #32 - row * LANE_BITS
    LANE_SUBTRACT r9, r5, r8
    str r8, [r4, #3 * row * POLY_BYTES]
    str r8, [r4, #(3 * row + 2) * POLY_BYTES]
    .endif
    str r9, [r4, #(3 * row + 1) * POLY_BYTES]
    .set row, row + 1
    .endr
.endm

.macro add_four a, b, c, d
    LANE_ADD \a, \a, r1
    LANE_ADD \b, \b, r2
    LANE_ADD \c, \c, r3
    LANE_ADD \d, \d, r12
.endm

/* void hs_sparse_multiply(hs_small_share *out, hs_small start, const hs_sparse *c,
 *                         const hs_small_share *s, hs_rotations *scratch) */
function hs_sparse_multiply
    push {r0, r1, r4-r11, lr}
    sub sp, #FRAME_BYTES
#define END_OF_ROW [sp, #FRAME_BYTES - 4]
#define OUT [sp, #FRAME_BYTES]
#define START [sp, #FRAME_BYTES + 4]
#define SCRATCH [sp, #FRAME_BYTES + 44]
    bfi r1, r1, #LANE_BITS, #LANE_BITS
    bfi r1, r1, #16, #16
    str r1, START
    /* With the offsets on the stack, the sums need no register to reach them. */
    .set term, 0
    .rept HS_TAU
    ldr r1, [r2, #4 * term]
    str r1, [sp, #4 * term]
    .set term, term + 1
    .endr

    /* From the last word down; the word after the last is minus the first. */
    ldr r0, SCRATCH
    add r4, r0, #POLY_BYTES
    str r4, END_OF_ROW
    movs r5, #0
    ldr r6, [r3]
    LANE_SUBTRACT r6, r5, r6
    add r3, #POLY_BYTES
1:
    .rept 2
    ldr r7, [r3, #-4]!
    subs r4, #4
    store_rotations r7, r6
    ldr r6, [r3, #-4]!
    subs r4, #4
    store_rotations r6, r7
    .endr
    cmp r4, r0
    bne 1b

    /* Eight words of the product at a time. r0: their place in row 0. lr: the next term. */
2:
    ldr r4, START
    ldr lr, [sp]
    .irp sum, r5, r6, r7, r8, r9, r10, r11
    mov \sum, r4
    .endr
    .set term, 1
    .rept HS_TAU
    add lr, r0
    ldm lr, {r1, r2, r3, r12}
    add_four r4, r5, r6, r7
    ldr r1, [lr, #16]
    ldr r2, [lr, #20]
    ldr r3, [lr, #24]
    ldr r12, [lr, #28]
    ldr lr, [sp, #4 * term]     /* after the last term, END_OF_ROW */
    add_four r8, r9, r10, r11
    .set term, term + 1
    .endr
    ldr r1, OUT
    stm r1!, {r4-r11}
    str r1, OUT
    adds r0, #32
    cmp r0, lr
    bne 2b
    add sp, #FRAME_BYTES + 8
    pop {r4-r11, pc}
end_function hs_sparse_multiply

/* void name(uint32_t *x, const uint32_t *mask, size_t words) */
.macro lane_wise name, operation
function \name
    push {r4-r9}
1:
    ldm r0, {r3-r6}
    ldm r1!, {r7-r9, r12}
    \operation r3, r3, r7
    \operation r4, r4, r8
    \operation r5, r5, r9
    \operation r6, r6, r12
    stm r0!, {r3-r6}
    subs r2, #4
    bne 1b
    pop {r4-r9}
    bx lr
end_function \name
.endm

lane_wise hs_small_add, LANE_ADD
lane_wise hs_small_subtract, LANE_SUBTRACT
