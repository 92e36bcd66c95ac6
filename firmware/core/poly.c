#include "core/poly.h"

void hs_ntt(hs_poly *poly)
{
    hs_ntt_of(poly, poly);
}
