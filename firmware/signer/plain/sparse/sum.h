/* The inner loop of sparse multiplication. Assembly may include this. */
#ifndef HS_SIGNER_PLAIN_SPARSE_SUM_H
#define HS_SIGNER_PLAIN_SPARSE_SUM_H

#include "core/params.h"

#define HS_STRIDE (HS_N / 4)
/* A byte holds the sum of one part's fields. */
#if 2 * HS_BETA < 256
#define HS_SUM_PARTS 1
#else
#define HS_SUM_PARTS 2
#endif
#define HS_SUM_TERMS ((HS_TAU + HS_SUM_PARTS - 1) / HS_SUM_PARTS)

#ifndef __ASSEMBLER__
#include <stdint.h>

/* Adds HS_SUM_TERMS runs of HS_STRIDE words. steps[t] is the distance in bytes from run t to the
 * next, and the last step leads back to the first run. */
void hs_sum_rotations(uint32_t sums[HS_STRIDE], const uint32_t *run,
                      const int16_t steps[HS_SUM_TERMS]);
#endif

#endif
