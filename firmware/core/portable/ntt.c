#include "core/poly.h"
#include "core/portable/montgomery.h"
#include "core/zetas.h"

void hs_ntt(hs_poly *poly)
{
    const int32_t *zeta = &hs_zetas[1];
    for (size_t distance = HS_N / 2; distance > 0; distance /= 2) {
        for (int32_t *low = poly->coeff; low < poly->coeff + HS_N; low += 2 * distance) {
            int32_t twiddle = *zeta++;
            for (size_t i = 0; i < distance; i++) {
                int32_t product = hs_montgomery_multiply(low[i + distance], twiddle);
                low[i + distance] = low[i] - product;
                low[i] += product; /* grows by less than q a layer */
            }
        }
    }
}

void hs_inverse_ntt(hs_poly *poly)
{
    const int32_t *zeta = &hs_zetas[HS_N - 1];
    for (size_t distance = 1; distance < HS_N; distance *= 2) {
        for (int32_t *low = poly->coeff; low < poly->coeff + HS_N; low += 2 * distance) {
            int32_t twiddle = *zeta--;
            for (size_t i = 0; i < distance; i++) {
                int32_t difference = low[i + distance] - low[i];
                low[i] += low[i + distance]; /* at most 256 q < 2^31 */
                low[i + distance] = hs_montgomery_multiply(difference, twiddle);
            }
        }
    }
    for (size_t i = 0; i < HS_N; i++) {
        poly->coeff[i] = hs_montgomery_multiply(poly->coeff[i], hs_inverse_ntt_scale[0]);
    }
}
