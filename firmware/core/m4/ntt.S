/* The NTT and its inverse for the Cortex-M4, without the FPU. Bounds are in core/poly.h.
 *
 * Four passes of two layers each. A block is four coefficients `distance` apart, and the blocks of
 * a group share their twiddles, which stay in registers. */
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
/* r8-r12 and lr hold twiddles. With no register left, the loop ends are on the stack. */
#define GROUP_END [sp]
#define POLY_END [sp, #4]
#define UNROLLED_BLOCKS 8

/* Leaves the second argument in temp. */
.macro enter twiddles
    push    {r4-r11, lr}
    add     temp, poly, #4 * HS_N
    push    {r2, temp}
    mov     temp, r1
    load_constant table, \twiddles
    load_constant q, HS_Q
.endm

.macro leave
    add     sp, #8
    pop     {r4-r11, pc}
.endm

.macro load_block offset, distance, from=poly
    ldr     x0, [\from, #\offset]
    ldr     x1, [\from, #\offset + 4 * \distance]
    ldr     x2, [\from, #\offset + 8 * \distance]
    ldr     x3, [\from, #\offset + 12 * \distance]
.endm

.macro run_blocks block, count, distance
    .rept \count
    \block  offset, \distance
    .set offset, offset + 4
    .endr
.endm

.macro pass load_twiddles, block, distance
    .balign 4
1:  .set offset, 0
    .if \distance >= UNROLLED_BLOCKS
    \load_twiddles
    add     temp, poly, #4 * \distance
    str     temp, GROUP_END
    .balign 4
2:  run_blocks \block, UNROLLED_BLOCKS, \distance
    ldr     temp, GROUP_END
    adds    poly, #4 * UNROLLED_BLOCKS
    cmp     poly, temp
    bne     2b
    add     poly, #12 * \distance
    .else
    .rept UNROLLED_BLOCKS / \distance
    \load_twiddles
    run_blocks \block, \distance, \distance
    .set offset, offset + 12 * \distance
    .endr
    adds    poly, #16 * UNROLLED_BLOCKS
    .endif
    .if \distance < 64
    ldr     temp, POLY_END
    cmp     poly, temp
    bne     1b
    .endif
    sub     poly, #4 * HS_N
.endm

/* (low, high) = (low + zeta high, low - zeta high), by Barrett multiplication. minus_zeta is
 * centred and quotient = round(minus_zeta 2^32 / q), so each value grows by less than 0.51 q. */
.macro butterfly low, high, minus_zeta, quotient
    smmulr  temp, \high, \quotient
    mla     \high, \high, \minus_zeta, \low
    mls     \high, temp, q, \high
    rsb     \low, \high, \low, lsl #1
.endm

.macro load_forward_twiddles
    ldm     table!, {r8-r12, lr}
.endm

/* The first pass is one group, so the table pointer can make way for the input's. */
.macro load_first_twiddles
    load_forward_twiddles
    mov     table, temp
.endm

.macro forward_block offset, distance
    .if \distance < 64
    load_block \offset, \distance
    .else
    load_block \offset, \distance, table
    .if \offset == 4 * (UNROLLED_BLOCKS - 1)
    adds    table, #4 * UNROLLED_BLOCKS
    .endif
    .endif
    butterfly x0, x2, r8, r9
    butterfly x1, x3, r8, r9
    butterfly x0, x1, r10, r11
    str     x1, [poly, #\offset + 4 * \distance]
    str     x0, [poly, #\offset]
    butterfly x2, x3, r12, lr
    str     x3, [poly, #\offset + 12 * \distance]
    str     x2, [poly, #\offset + 8 * \distance]
.endm

/* void hs_ntt_of(hs_poly *out, const hs_poly *in) */
function hs_ntt_of
    enter   hs_ntt_twiddles
    pass    load_first_twiddles, forward_block, 64
    load_constant table, hs_ntt_twiddles + 4 * 6
    .irp distance, 16, 4, 1
    pass    load_forward_twiddles, forward_block, \distance
    .endr
    leave
end_function hs_ntt_of

minus_q_inverse .req lr

.macro sum_and_difference a, b
    add     \a, \b
    sub     \b, \a, \b, lsl #1
.endm

/* Stores (x0:temp) 2^-32 mod q, which is below q in magnitude. Clobbers x2. */
.macro reduce_and_store offset
    mul     x2, temp, minus_q_inverse
    smlal   temp, x0, x2, q
    str     x0, [poly, #\offset]
.endm

.macro load_inverse_twiddles
    ldm     table!, {r8-r12}
.endm

/* The last pass is one group, so the table pointer can make way for the scale's quotient. */
.macro load_last_twiddles
    load_inverse_twiddles
    ldr     table, [table]
.endm

/* Two Gentleman-Sande layers. The odd outputs are each a sum of two products, with the second
 * layer's twiddle folded in, so four butterflies take three reductions. Only the sum of all four
 * inputs grows: to 256 q < 2^31 in the last pass. */
.macro inverse_block offset, distance
    load_block \offset, \distance
    sum_and_difference x0, x1
    sum_and_difference x2, x3
    sum_and_difference x0, x2
    .if \distance == 64
    smmulr  temp, x0, table         /* Barrett multiplication by 2^32 / 256 = 2^14 - 2 mod q */
    rsb     x0, x0, x0, lsl #13
    mul     temp, temp, q
    rsb     x0, temp, x0, lsl #1
    .endif
    str     x0, [poly, #\offset]
    smull   temp, x0, x2, r8
    reduce_and_store (\offset + 8 * \distance)
    smull   temp, x0, x1, r9
    smlal   temp, x0, x3, r10
    reduce_and_store (\offset + 4 * \distance)
    smull   temp, x0, x1, r11
    smlal   temp, x0, x3, r12
    reduce_and_store (\offset + 12 * \distance)
.endm

/* void hs_inverse_ntt(hs_poly *poly) */
function hs_inverse_ntt
    enter   hs_inverse_ntt_twiddles
    load_constant minus_q_inverse, -HS_Q_INVERSE
    .irp distance, 1, 4, 16
    pass    load_inverse_twiddles, inverse_block, \distance
    .endr
    pass    load_last_twiddles, inverse_block, 64
    leave
end_function hs_inverse_ntt
