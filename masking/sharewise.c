#include "masking/sharewise.h"

#include "masking/slice.h"
#include "multiply.h"

/* q, hidden from the compiler, which would multiply by it with a slower chain of shifts. */
static inline int32_t opaque_q(void)
{
    int32_t q = HS_Q;
    __asm__("" : "+r"(q));
    return q;
}

void hs_share_xor(uint32_t *x, const uint32_t *y, size_t words)
{
#pragma GCC unroll 4
    for (size_t j = 0; j < words; j++) {
        x[j] ^= y[j];
    }
}

void hs_share_copy(hs_poly *out, const hs_poly *in)
{
    typedef struct {
        int32_t coeff[16];
    } block; /* small enough to be copied by load and store multiple */
    for (size_t j = 0; j < sizeof *out / sizeof(block); j++) {
        ((block *)out)[j] = ((const block *)in)[j];
    }
}

void hs_share_add(hs_poly *x, const hs_poly *y)
{
#pragma GCC unroll 8
    for (size_t j = 0; j < HS_N; j++) {
        x->coeff[j] += y->coeff[j];
    }
}

void hs_share_offset(hs_poly *x, int32_t constant)
{
#pragma GCC unroll 16
    for (size_t j = 0; j < HS_N; j++) {
        x->coeff[j] += constant;
    }
}

void hs_share_subtract_from(hs_poly *x, int32_t top)
{
#pragma GCC unroll 16
    for (size_t j = 0; j < HS_N; j++) {
        x->coeff[j] = top - x->coeff[j];
    }
}

void hs_share_scale(hs_poly *x, int32_t factor, int32_t constant)
{
    const int32_t q = opaque_q();
#pragma GCC unroll 16
    for (size_t j = 0; j < HS_N; j++) {
        const int32_t value = factor * x->coeff[j] + constant;
        const int32_t quotient = (value + (1 << 22)) >> HS_Q_BITS;
        x->coeff[j] = hs_canonical(value - quotient * q); /* |.| <= 2^22 + 2^7 * 2^13 < q */
    }
}

void hs_small_scale(hs_small_share *x, int32_t factor, int32_t constant)
{
#pragma GCC unroll 8
    for (size_t j = 0; j < HS_N; j++) {
        x->coeff[j] = (hs_small)(factor * x->coeff[j] + constant);
    }
}

void hs_share_uniform(int32_t *out, size_t count, const uint32_t *masks)
{
    const uint32_t q = (uint32_t)opaque_q();
    for (size_t done = 0; done < count; done += 4, masks += 5) {
        uint32_t fraction[5] = {masks[0], masks[1], masks[2], masks[3], masks[4]};
#pragma GCC unroll 4
        for (size_t digit = 0; digit < 4; digit++) {
            uint32_t carry = 0;
#pragma GCC unroll 5
            for (size_t j = 0; j < 5; j++) {
                const uint64_t product = hs_multiply_wide(fraction[j], q) + carry;
                fraction[j] = (uint32_t)product;
                carry = (uint32_t)(product >> 32);
            }
            out[done + digit] = (int32_t)carry;
        }
    }
}

unsigned hs_share_append(hs_poly *out, unsigned length, const hs_poly *in,
                         const uint32_t wanted[HS_PLANE_WORDS])
{
    for (unsigned j = 0; j < HS_N && length < HS_N; j++) {
        if (hs_plane_bit(wanted, j)) {
            out->coeff[length++] = in->coeff[j];
        }
    }
    return length;
}

void hs_gather_into_last(hs_plane *x, unsigned planes)
{
    for (unsigned k = 0; k < planes; k++) {
#pragma GCC unroll 8
        for (unsigned g = 0; g < HS_PLANE_WORDS; g++) {
            uint32_t sum = 0;
#pragma GCC unroll 8
            for (unsigned i = 0; i < HS_SHARES; i++) {
                sum ^= x[k].share[i][g];
            }
            x[k].share[HS_SHARES - 1][g] = sum;
        }
    }
}
