#include "core/poly.h"
#include "core/portable/montgomery.h"

static void sum_products(hs_poly *out, const hs_poly *a, const hs_poly *v, size_t terms)
{
    for (size_t i = 0; i < HS_N; i++) {
        int32_t high = 0; /* at most (7 * 9 + 81) q^2 / 2^32 < q/3 */
        uint32_t low = 0;
        for (size_t term = 0; term < terms; term++) {
            int32_t x = a[term].coeff[i];
            int32_t y = v[term].coeff[i];
            uint32_t addend = (uint32_t)x * (uint32_t)y;
            uint32_t sum = low + addend;
            uint32_t carry = ((low & addend) | ((low | addend) & ~sum)) >> 31;
            high += hs_multiply_high(x, y) + (int32_t)carry;
            low = sum;
        }
        out->coeff[i] = hs_montgomery_reduce(high, low);
    }
}

void hs_pointwise_product(hs_poly *out, const hs_poly *a, const hs_poly *v)
{
    sum_products(out, a, v, 1);
}

void hs_row_product(hs_poly *out, const hs_poly a_row[HS_L], const hs_poly v[HS_L])
{
    sum_products(out, a_row, v, HS_L);
}

void hs_augmented_row_product(hs_poly *out, const hs_poly a_row[HS_L + 1],
                              const hs_poly v[HS_L + 1])
{
    sum_products(out, a_row, v, HS_L + 1);
}
