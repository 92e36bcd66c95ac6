/* portable/multiply.h with no long multiply, and the same results. Make picks this header. */
#ifndef HS_CORE_MULTIPLY_H
#define HS_CORE_MULTIPLY_H

#include <stdint.h>

/* q = 2^23 - 2^13 + 1. The carry is below 2^23, so the first addition cannot overflow. */
static inline uint32_t hs_multiply_limb_by_q(uint32_t limb, uint32_t *carry)
{
    uint32_t low;
    __asm__("add %0, %1, %2, lsl #23\n\t"
            "lsrs %1, %2, #9\n\t"
            "adds %0, %2\n\t"
            "adc %1, %1, #0\n\t"
            "subs %0, %0, %2, lsl #13\n\t"
            "sbc %1, %1, %2, lsr #19"
            : "=&r"(low), "+&r"(*carry)
            : "r"(limb)
            : "cc");
    return low;
}

/* Limbs of 16, 24 and 24 bits, so that a limb times 256 fits a word. */
typedef struct {
    uint32_t low, middle, high;
} hs_fraction;

static inline hs_fraction hs_fraction_of(const uint32_t words[2])
{
    return (hs_fraction){words[0] & 0xffff, words[0] >> 16 | (words[1] & 0xff) << 16,
                         words[1] >> 8};
}

static inline uint32_t hs_fraction_digit(hs_fraction *fraction, uint32_t n)
{
    uint32_t low = fraction->low * (n + 1);
    uint32_t middle = (fraction->middle * (n + 1)) + (low >> 16);
    uint32_t high = (fraction->high * (n + 1)) + (middle >> 24);
    *fraction = (hs_fraction){low & 0xffff, middle & 0xffffff, high & 0xffffff};
    return high >> 24;
}

#endif
