#include "signer/plain/sparse/sum.h"

void hs_sum_rotations(uint32_t sums[HS_STRIDE], const uint32_t *run,
                      const int16_t steps[HS_PART_TERMS])
{
    for (unsigned i = 0; i < HS_STRIDE; i++) {
        sums[i] = 0;
        for (unsigned term = 0; term < HS_PART_TERMS; term++) {
            sums[i] += run[i];
            run += steps[term] / 4;
        }
    }
}
