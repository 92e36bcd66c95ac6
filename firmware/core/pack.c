#include "core/pack.h"

#include "core/bytes.h"

/* How a field stands for a coefficient: field = bias + sign * coefficient. */
typedef struct {
    unsigned bits;
    int32_t bias;
    int32_t sign;
} field_format;

#define UNSIGNED_FORMAT(bits) ((field_format){(bits), 0, 1})
#define Z_FORMAT              ((field_format){HS_Z_BITS, HS_GAMMA1, -1})

/* The fewest fields that fill whole words. The loops below unroll one such group, so with a
 * constant format every shift is an immediate and every condition disappears. */
HS_ALWAYS_INLINE unsigned group_size(unsigned bits)
{
    return 32 / (bits & (0 - bits));
}

HS_ALWAYS_INLINE void pack_fields(uint8_t *out, const hs_poly *poly, field_format format)
{
    const unsigned group = group_size(format.bits);
    for (const int32_t *coeff = poly->coeff; coeff != poly->coeff + HS_N; coeff += group) {
        uint32_t word = 0;
#pragma GCC unroll 32
        for (unsigned i = 0; i < group; i++) {
            unsigned shift = i * format.bits % 32;
            uint32_t field = (uint32_t)(format.bias + (format.sign * coeff[i]));
            word |= field << shift;
            if (shift + format.bits >= 32) {
                hs_store_word(out, word);
                out += 4;
                word = field >> (32 - shift);
            }
        }
    }
}

void hs_pack(uint8_t *out, const hs_poly *poly, unsigned bits)
{
    switch (bits) {
    case HS_ETA_BITS:
        pack_fields(out, poly, UNSIGNED_FORMAT(HS_ETA_BITS));
        break;
    case HS_T0_BITS:
        pack_fields(out, poly, UNSIGNED_FORMAT(HS_T0_BITS));
        break;
    case HS_T1_BITS:
        pack_fields(out, poly, UNSIGNED_FORMAT(HS_T1_BITS));
        break;
    default:
        __builtin_trap();
    }
}

void hs_pack_z(uint8_t out[HS_Z_BYTES], const hs_poly *z)
{
    pack_fields(out, z, Z_FORMAT);
}

/* Four coefficients, a byte each, to 4 * HS_W1_BITS bits. */
HS_ALWAYS_INLINE uint32_t close_gaps(uint32_t bytes)
{
    if (HS_W1_BITS == 4) {
        uint32_t pairs = (bytes | bytes >> 4) & 0x00ff00ff;
        return (pairs | pairs >> 8) & 0xffff;
    }
    uint32_t pairs = (bytes & 0x00ff00ff) | (bytes & 0xff00ff00) >> (8 - HS_W1_BITS);
    return (pairs & 0xffff) | (pairs >> 16) << (2 * HS_W1_BITS);
}

void hs_pack_w1(uint8_t out[HS_W1_BYTES], const uint8_t w1[HS_N])
{
#pragma GCC unroll 4
    for (const uint8_t *end = w1 + HS_N; w1 != end; w1 += 8, out += HS_W1_BITS) {
        uint64_t eight = close_gaps(hs_load_word(w1)) | (uint64_t)close_gaps(hs_load_word(w1 + 4))
                                                            << (4 * HS_W1_BITS);
        hs_store_word(out, (uint32_t)eight);
        uint16_t rest = (uint16_t)(eight >> 32);
        memcpy(out + 4, &rest, HS_W1_BITS - 4);
    }
}
