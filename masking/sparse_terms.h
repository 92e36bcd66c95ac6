/* A sum of n terms of c*s lies in [-n eta, n eta], and must fit a byte. ML-DSA-65 has too many
 * terms, so its challenge is taken in two parts. Assembly may include this. */
#ifndef HS_MASKING_SPARSE_TERMS_H
#define HS_MASKING_SPARSE_TERMS_H

#include "core/params.h"

#define HS_PARTS      (1 + 2 * HS_BETA / 256)
#define HS_PART_TERMS ((HS_TAU + HS_PARTS - 1) / HS_PARTS) /* the last part may have one fewer */

#endif
