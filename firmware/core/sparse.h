/* What the products of c with s1 or s2 as sums of rotations have in common. Assembly may include
 * this. */
#ifndef HS_CORE_SPARSE_H
#define HS_CORE_SPARSE_H

#include "core/params.h"

/* A sum of n terms lies in [-n eta, n eta], and must fit a byte. ML-DSA-65 has too many terms, so
 * its challenge is taken in two parts. */
#define HS_PARTS      (1 + 2 * HS_BETA / 256)
#define HS_PART_TERMS ((HS_TAU + HS_PARTS - 1) / HS_PARTS) /* the last part may have one fewer */

#ifndef __ASSEMBLER__
#include <stdint.h>

/* Where sign X^k s starts in the sequence s, -s, s: k before the second s, or k before -s. */
static inline unsigned hs_rotation_start(int32_t sign, unsigned k)
{
    return ((sign > 0 ? 2 * HS_N : HS_N) - k) % (2 * HS_N);
}
#endif

#endif
