/* What every assembly file starts with. */
#ifndef HS_CORE_ARMV7M_FUNCTION_INC
#define HS_CORE_ARMV7M_FUNCTION_INC
    .syntax unified
    .thumb

/* A global function in a section of its own, with a size for profilers. */
.macro function name
    .section .text.\name, "ax", %progbits
    .global \name
    .type \name, %function
    .balign 4
\name:
.endm

.macro end_function name
    .size \name, . - \name
.endm

.macro load_constant register, value
    movw    \register, #:lower16:(\value)
    movt    \register, #:upper16:(\value)
.endm
#endif
