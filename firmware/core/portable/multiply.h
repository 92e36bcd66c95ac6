/* A constant-time long multiply, from 16-bit partial products. Make picks this header. */
#ifndef HS_CORE_MULTIPLY_H
#define HS_CORE_MULTIPLY_H

#include <stdint.h>

static inline uint64_t hs_multiply_wide(uint32_t a, uint32_t b)
{
    uint32_t first = ((a >> 16) * (b & 0xffff)) + ((a & 0xffff) * (b & 0xffff) >> 16);
    uint32_t second = ((a & 0xffff) * (b >> 16)) + (first & 0xffff);
    uint32_t high = ((a >> 16) * (b >> 16)) + (first >> 16) + (second >> 16);
    uint32_t low = a * b;
    return (uint64_t)high << 32 | low;
}

#endif
