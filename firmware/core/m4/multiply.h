/* The M4's long multiply takes one cycle whatever its operands. Make picks this header. */
#ifndef HS_CORE_MULTIPLY_H
#define HS_CORE_MULTIPLY_H

#include <stdint.h>

static inline uint64_t hs_multiply_wide(uint32_t a, uint32_t b)
{
    return (uint64_t)a * b;
}

#endif
