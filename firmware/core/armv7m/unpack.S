/* The unpacking functions of core/pack.h. A field takes one instruction, or two if it straddles
 * words, and loads come in runs. */
#include "core/armv7m/function.inc"
#include "core/params.h"

poly     .req r0
in       .req r1
field    .req r2
poly_end .req r12
/* r3-r7 hold words of input. */

.macro store_field bias
    .if \bias
    rsb     field, field, #\bias
    .endif
    str     field, [poly, #4 * stored]
    .set stored, stored + 1
.endm

/* Stores the fields that end in `word`. The first `pending` bits of the next stay in `field`. */
.macro consume word, bits, bias
    .set position, 0
    .if pending
    .set position, \bits - pending
    bfi     field, \word, #pending, #position
    store_field \bias
    .endif
    .rept (32 - position) / \bits
    ubfx    field, \word, #position, #\bits
    store_field \bias
    .set position, position + \bits
    .endr
    .set pending, 32 - position
    .if pending
    lsrs    field, \word, #position
    .endif
.endm

/* A whole function body. A coefficient is its field, or bias - field if bias is not 0. */
.macro unpack bits, bias=0
    push    {r4-r7}
    add     poly_end, poly, #4 * HS_N
    .balign 4
1:  .set stored, 0
    .set pending, 0
    .set loaded, 0
    .set consumed, 0
    .rept (\bits + 4) / 5
    .irp word, r3, r4, r5, r6, r7
    .if loaded < \bits
    ldr     \word, [in, #4 * loaded]
    .set loaded, loaded + 1
    .endif
    .endr
    .irp word, r3, r4, r5, r6, r7
    .if consumed < loaded
    consume \word, \bits, \bias
    .set consumed, consumed + 1
    .endif
    .endr
    .endr
    adds    in, #4 * loaded
    adds    poly, #4 * stored
    cmp     poly, poly_end
    bne     1b
    pop     {r4-r7}
    bx      lr
.endm

function hs_unpack
    .irp bits, HS_Z_BITS, 3, 4, (HS_T1_BITS)
    cmp     r2, #\bits
    bne     2f
    unpack  \bits
2:
    .endr
    udf     #0
end_function hs_unpack

function hs_unpack_z
    unpack  HS_Z_BITS, (HS_GAMMA1)
end_function hs_unpack_z

function hs_unpack_t0
    unpack  HS_T0_BITS, (1 << (HS_T0_BITS - 1))
end_function hs_unpack_t0
