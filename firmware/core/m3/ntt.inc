/* The NTT and its inverse for the Cortex-M3, around a multiplication that the including file gives:
 *
 *   TWIDDLE_WORDS               2 or 3
 *   multiply x, first, second   x = x * twiddle mod q, below (1.5 + |x| / 2^31) q in magnitude. The
 *                               twiddle is in `first`, `second` and `third`; it may use temp, spare.
 *
 * Four passes of two layers each. A block is four coefficients `distance` apart. The blocks of a
 * group share three twiddles: outer, left and right. Only the outer one stays in registers. */
#include "core/armv7m/function.inc"
#include "core/params.h"

poly    .req r0
table   .req r1
q       .req r2
temp    .req r3
x0      .req r4
x1      .req r5
x2      .req r6
x3      .req r7
spare   .req r8
third   .req r11
/* r9 and r10 start the twiddle that was loaded last, and r12 and lr the outer one. */
#define GROUP_END [sp]
#define INPUT_DISTANCE [sp, #4]    /* in - out, for the forward transform */
#define POLY_END [sp, #8]
#define UNROLLED_BLOCKS 4
#define TWIDDLE_BYTES (4 * TWIDDLE_WORDS)
#define OUTER 0
#define LEFT 1
#define RIGHT 2
/* The inverse's last group has 1/256 in those three, and two more twiddles. */
#define UNSCALED_OUTER 3
#define SCALE 4

.macro load_third index
    .if TWIDDLE_WORDS == 3
    ldr     third, [table, #group + TWIDDLE_BYTES * \index + 8]
    .endif
.endm

.macro load_twiddle index, first=r9, second=r10
    ldr     \first, [table, #group + TWIDDLE_BYTES * \index]
    ldr     \second, [table, #group + TWIDDLE_BYTES * \index + 4]
.endm

.macro multiply_by index, x
    load_twiddle \index
    load_third \index
    multiply \x, r9, r10
.endm

.macro sum_and_difference a, b
    add     \a, \b
    sub     \b, \a, \b, lsl #1
.endm

.macro move_block instruction, distance, base=poly
    \instruction x0, [\base, #offset]
    \instruction x1, [\base, #offset + 4 * \distance]
    \instruction x2, [\base, #offset + 8 * \distance]
    \instruction x3, [\base, #offset + 12 * \distance]
.endm

.macro forward_block distance
    .if \distance < 64
    move_block ldr, \distance
    .else
    ldr     temp, INPUT_DISTANCE
    add     temp, poly
    move_block ldr, \distance, temp
    .endif
    load_third OUTER
    multiply x2, r12, lr
    multiply x3, r12, lr
    sum_and_difference x0, x2
    sum_and_difference x1, x3
    multiply_by LEFT, x1
    multiply_by RIGHT, x3
    sum_and_difference x0, x1
    sum_and_difference x2, x3
    move_block str, \distance
.endm

/* Sums double in each layer, to 256 q < 2^31, and no product is larger than the sum beside it. */
.macro inverse_block distance
    move_block ldr, \distance
    load_twiddle LEFT
    load_third LEFT
    sum_and_difference x0, x1
    sum_and_difference x2, x3
    multiply x1, r9, r10
    multiply_by RIGHT, x3
    sum_and_difference x0, x2
    sum_and_difference x1, x3
    load_third OUTER
    multiply x2, r12, lr
    .if \distance < 64
    multiply x3, r12, lr
    .else
    multiply_by UNSCALED_OUTER, x3
    multiply_by SCALE, x0
    .irp x, x0, x1, x2, x3
    add     temp, \x, #1 << (HS_Q_BITS - 1)
    asrs    temp, #HS_Q_BITS
    mls     \x, temp, q, \x
    .endr
    .endif
    move_block str, \distance
.endm

.macro run_blocks block, count, distance
    .rept \count
    \block  \distance
    .set offset, offset + 4
    .endr
.endm

.macro pass block, distance
    .balign 4
1:  .set offset, 0
    .set group, 0
    .if \distance > UNROLLED_BLOCKS
    add     temp, poly, #4 * \distance
    str     temp, GROUP_END
    load_twiddle OUTER, r12, lr
    .balign 4
2:  run_blocks \block, UNROLLED_BLOCKS, \distance
    ldr     temp, GROUP_END
    adds    poly, #4 * UNROLLED_BLOCKS
    cmp     poly, temp
    bne     2b
    add     poly, #12 * \distance
    adds    table, #3 * TWIDDLE_BYTES
    .else
    .rept UNROLLED_BLOCKS / \distance
    load_twiddle OUTER, r12, lr
    run_blocks \block, \distance, \distance
    .set offset, offset + 12 * \distance
    .set group, group + 3 * TWIDDLE_BYTES
    .endr
    adds    poly, #16 * UNROLLED_BLOCKS
    adds    table, #group
    .endif
    ldr     temp, POLY_END
    cmp     poly, temp
    bne     1b
    sub     poly, #4 * HS_N
.endm

/* void name(hs_poly *out, const hs_poly *in); the inverse works in place. */
.macro transform name, twiddles, block, distances:vararg
function \name
    push    {r4-r11, lr}
    add     temp, poly, #4 * HS_N
    subs    r2, r1, poly
    push    {r1, r2, temp}
    load_constant table, \twiddles
    load_constant q, HS_Q
    .irp distance, \distances
    pass    \block, \distance
    .endr
    add     sp, #12
    pop     {r4-r11, pc}
end_function \name
.endm
