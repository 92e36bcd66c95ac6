/* The M4's long multiply takes one cycle whatever its operands. Make picks this header. */
#ifndef HS_CORE_MULTIPLY_H
#define HS_CORE_MULTIPLY_H

#include <stdint.h>

/* One limb of a long number times (n + 1): returns its low word and updates the carry. */
static inline uint32_t hs_multiply_limb(uint32_t limb, uint32_t n, uint32_t *carry)
{
    __asm__("umaal %0, %1, %0, %2" : "+r"(limb), "+r"(*carry) : "r"(n));
    return limb;
}

#endif
