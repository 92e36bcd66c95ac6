#include "core/poly.h"
#include "core/portable/montgomery.h"

static void sum_products(hs_poly *out, const hs_poly *a, const hs_poly *v, size_t terms)
{
    for (size_t i = 0; i < HS_N; i++) {
        out->coeff[i] = hs_sum_of_products(a, v, terms, i);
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
