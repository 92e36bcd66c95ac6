#include "core/pack.h"

static void unpack(hs_poly *poly, const uint8_t *in, unsigned bits, int32_t sign, int32_t bias)
{
    uint32_t window = 0;
    unsigned available = 0;
    for (unsigned i = 0; i < HS_N; i++) {
        for (; available < bits; available += 8) {
            window |= (uint32_t)*in++ << available;
        }
        poly->coeff[i] = bias + (sign * (int32_t)(window & ((1U << bits) - 1)));
        window >>= bits;
        available -= bits;
    }
}

void hs_unpack(hs_poly *poly, const uint8_t *in, unsigned bits)
{
    if (bits != 3 && bits != 4 && bits != HS_T1_BITS && bits != HS_Z_BITS) {
        __builtin_trap();
    }
    unpack(poly, in, bits, 1, 0);
}

void hs_unpack_z(hs_poly *z, const uint8_t in[HS_Z_BYTES])
{
    unpack(z, in, HS_Z_BITS, -1, HS_GAMMA1);
}

void hs_unpack_t0(hs_poly *t0, const uint8_t in[HS_T0_BYTES])
{
    unpack(t0, in, HS_T0_BITS, -1, 1 << (HS_T0_BITS - 1));
}
