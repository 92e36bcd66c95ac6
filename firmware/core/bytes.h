/* Little-endian words at any alignment, and hints to the compiler. */
#ifndef HS_CORE_BYTES_H
#define HS_CORE_BYTES_H

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "hushsign needs a little-endian CPU");

#define HS_ALWAYS_INLINE static inline __attribute__((always_inline))

/* Keeps a constant in a register: the compiler would use a slower chain of shifts or additions. */
HS_ALWAYS_INLINE uint32_t hs_opaque(uint32_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

HS_ALWAYS_INLINE uint32_t hs_load_word(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

HS_ALWAYS_INLINE void hs_store_word(uint8_t *bytes, uint32_t word)
{
    memcpy(bytes, &word, sizeof word);
}

#endif
