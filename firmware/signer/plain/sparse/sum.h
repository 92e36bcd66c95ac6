/* The inner loop of sparse multiplication. Assembly may include this. */
#ifndef HS_SIGNER_PLAIN_SPARSE_SUM_H
#define HS_SIGNER_PLAIN_SPARSE_SUM_H

#include "core/sparse.h"

#define HS_STRIDE (HS_N / 4)

#ifndef __ASSEMBLER__
#include <stdint.h>

/* Adds HS_PART_TERMS runs of HS_STRIDE words. steps[t] is the distance in bytes from run t to the
 * next, and the last step leads back to the first run. */
void hs_sum_rotations(uint32_t sums[HS_STRIDE], const uint32_t *run,
                      const int16_t steps[HS_PART_TERMS]);
#endif

#endif
