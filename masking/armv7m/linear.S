/* The kernels that draw no masks. Whatever they clear with is a pointer or zero. */
#include "core/armv7m/function.inc"

/* Zeroes a register, and with it both operand latches and the result latch. */
.macro clear register
    eor \register, r0, r0
.endm

/* void hs_clear_residue(void) */
function hs_clear_residue
    movs r0, #0
    clear r1
    movs r2, #0
    movs r3, #0
    mov r12, r0
#ifdef __ARM_FEATURE_SIMD32
    msr APSR_g, r0              /* the carries of the last addition of bytes */
#endif
    sub sp, #160
    .set offset, 0
    .rept 40
    str r0, [sp, #offset]       /* the first also clears the write bus */
    .set offset, offset + 4
    .endr
    ldr r0, [sp]                /* clears the read bus */
    add sp, #160
    bx lr
end_function hs_clear_residue

/* void hs_kernel_xor(uint32_t *z, const uint32_t *x, const uint32_t *y, unsigned shares) */
function hs_kernel_xor
    push {r3, lr}
1:
    .rept 8
    ldr r12, [r1], #4
    ldr lr, [r2], #4
    eor r12, r12, lr
    str r12, [r0], #4
    .endr
    clear lr
    str r0, [sp]                /* clears the write bus */
    ldr r12, [sp]               /* clears the read bus */
    subs r3, #1
    bne 1b
    pop {r3, pc}
end_function hs_kernel_xor
