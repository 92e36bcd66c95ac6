/* From generate/tables.py: FIPS 204's zetas times 2^32, and 2^64 / 256, all centred mod q. */
#ifndef HS_CORE_ZETAS_H
#define HS_CORE_ZETAS_H

#include <stdint.h>

#include "core/params.h"

extern const int32_t hs_zetas[HS_N];
extern const int32_t hs_inverse_ntt_scale[1];

#endif
