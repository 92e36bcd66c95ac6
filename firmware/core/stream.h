/* Products with A for builds that never hold a polynomial of it: each coefficient is sampled, used
 * and dropped. Time and addresses depend on A alone. */
#ifndef HS_CORE_STREAM_H
#define HS_CORE_STREAM_H

#include "core/poly.h"
#include "core/shake.h"

#define HS_NARROW_BYTES 3
#define HS_CHUNK_BYTES  48 /* 16 candidates for A, in whole lanes */

/* Signed coefficients of 24 bits. */
typedef struct {
    _Alignas(uint32_t) uint8_t bytes[HS_NARROW_BYTES * HS_N];
} hs_narrow_poly;

/* The room of one polynomial. Narrowing it makes way for a sponge and a piece of its output. */
typedef union {
    hs_poly poly;
    struct {
        hs_shake shake;
        _Alignas(uint32_t) uint8_t chunk[HS_CHUNK_BYTES];
        hs_narrow_poly narrow;
    };
} hs_slot;

_Static_assert(sizeof(hs_slot) == sizeof(hs_poly), "a sponge and a chunk take a quarter");

static inline int32_t hs_narrow_get(const hs_narrow_poly *poly, size_t i)
{
    const uint8_t *bytes = &poly->bytes[HS_NARROW_BYTES * i];
    uint16_t low;
    __builtin_memcpy(&low, bytes, sizeof low);
    return low + ((int8_t)bytes[2] * 0x10000);
}

static inline void hs_narrow_set(hs_narrow_poly *poly, size_t i, int32_t value)
{
    uint8_t *bytes = &poly->bytes[HS_NARROW_BYTES * i];
    const uint16_t low = (uint16_t)value;
    __builtin_memcpy(bytes, &low, sizeof low);
    bytes[2] = (uint8_t)(value >> 16);
}

/* The NTT of slot->poly, reduced. out may be slot->narrow. */
void hs_ntt_to_narrow(hs_narrow_poly *out, hs_slot *slot);

/* The inverse NTT of a sum of products. */
void hs_inverse_ntt_of_narrow(hs_poly *out, const hs_narrow_poly *sum);

/* sum += A[row][column] slot->narrow, over R as in core/poly.h. Uses the slot's sponge. */
void hs_add_sampled_product(hs_narrow_poly *sum, hs_slot *slot, const uint8_t rho[HS_SEED_BYTES],
                            unsigned row, unsigned column);

/* The same for a polynomial of A that is stored. */
void hs_add_stored_product(hs_narrow_poly *sum, const hs_poly *a, const hs_narrow_poly *v);

/* product *= v, over R. */
void hs_multiply_narrow(hs_narrow_poly *product, const hs_narrow_poly *v);

#endif
