#include "target/inputs.h"

bool target_are_reduced(const void *polynomials)
{
    const int32_t *const coefficients = polynomials;
    for (unsigned i = 0; i < HS_SHARES * HS_N; i++) {
        if (coefficients[i] < 0 || coefficients[i] >= HS_Q) {
            return false;
        }
    }
    return true;
}

bool target_is_challenge(const hs_poly *c)
{
    unsigned terms = 0;
    for (unsigned i = 0; i < HS_N; i++) {
        if (c->coeff[i] < -1 || c->coeff[i] > 1) {
            return false;
        }
        terms += c->coeff[i] != 0;
    }
    return terms == HS_TAU;
}
