#include "core/armv7m/function.inc"
#include "core/wipe.h"

/* void hs_wipe(void *memory, size_t bytes) */
function hs_wipe
    movs    r2, #0
.Lalign:
    cbz     r1, .Laligned
    lsls    r3, r0, #30
    beq     .Laligned
    strb    r2, [r0], #1
    subs    r1, #1
    b       .Lalign
.Laligned:
    subs    r1, #64
    bcc     .Ltail
.Lblock:
    .set offset, 0
    .rept 16
    str     r2, [r0, #offset]
    .set offset, offset + 4
    .endr
    adds    r0, #64
    subs    r1, #64
    bcs     .Lblock
.Ltail:
    adds    r1, #64 - 4
    bmi     .Lbytes
.Lword:
    str     r2, [r0], #4
    subs    r1, #4
    bpl     .Lword
.Lbytes:
    adds    r1, #4
    bne     .Lbyte
    bx      lr
.Lbyte:
    subs    r1, #1
    strb    r2, [r0, r1]
    bne     .Lbyte
    bx      lr
end_function hs_wipe

.macro clear_arguments
    .irp register, r0, r1, r2, r3
    movs    \register, #0
    .endr
.endm

.macro clear_fpu
#ifdef __ARM_FP
    .irp pair, d0, d1, d2, d3, d4, d5, d6, d7
    vmov    \pair, r0, r1
    .endr
#endif
.endm

/* void hs_wipe_stack(void). It pushes the zeros, so an interrupt's frame is never in the way. */
function hs_wipe_stack
    clear_arguments
    mov     r12, #HS_STACK_WIPE_BYTES
.Lpush:
    .rept 4
    push    {r0-r3}
    .endr
    subs    r12, #64
    bne     .Lpush
    add     sp, #HS_STACK_WIPE_BYTES
    clear_fpu
    bx      lr
end_function hs_wipe_stack

/* void hs_wipe_stack_to(size_t bytes) */
function hs_wipe_stack_to
    mov     r12, sp
    sub     r0, r12, r0
    movs    r1, #0
    movs    r2, #0
.Lpush_pairs:
    push    {r1, r2}
    push    {r1, r2}
    mov     r3, sp
    cmp     r3, r0
    bhi     .Lpush_pairs
    mov     sp, r12
    clear_arguments
    mov     r12, r0
    clear_fpu
    bx      lr
end_function hs_wipe_stack_to
