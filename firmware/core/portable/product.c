#include "core/portable/modular.h"
#include "core/public.h"

void hs_pointwise_product(hs_poly *out, const hs_poly *a, const hs_poly *v)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < HS_N; i++) {
        out->coeff[i] = hs_product(a->coeff[i], v->coeff[i]);
    }
}

void hs_public_row_product(hs_poly *out, const hs_poly a_row[HS_L + 1], const hs_poly v[HS_L + 1])
{
    for (size_t i = 0; i < HS_N; i++) {
        int64_t sum = 0; /* below (7 * 14 + 14 * 14) q^2 < 2^55 */
#pragma GCC unroll 8
        for (size_t term = 0; term <= HS_L; term++) {
            sum += (int64_t)a_row[term].coeff[i] * v[term].coeff[i];
        }
        out->coeff[i] = hs_reduce_estimated((uint32_t)sum, (int32_t)(sum >> 24));
    }
}
