/* Polynomials as little-endian bit fields (FIPS 204 algorithms 16 to 19).
 *
 * The bytes need no alignment. Like core/poly.h, these functions may be given one share of a
 * secret. Each width is unrolled, and any other traps. */
#ifndef HS_CORE_PACK_H
#define HS_CORE_PACK_H

#include <stdint.h>

#include "core/poly.h"

/* Coefficients in [0, 2^bits), for HS_ETA_BITS, HS_T0_BITS or HS_T1_BITS. */
void hs_pack(uint8_t *out, const hs_poly *poly, unsigned bits);

/* Unsigned fields of 3, 4, HS_T1_BITS or HS_Z_BITS bits. */
void hs_unpack(hs_poly *poly, const uint8_t *in, unsigned bits);

/* Fields that hold gamma1 - coefficient: y and z. */
void hs_pack_z(uint8_t out[HS_Z_BYTES], const hs_poly *z);
void hs_unpack_z(hs_poly *z, const uint8_t in[HS_Z_BYTES]);

/* Fields that hold 2^12 - coefficient. */
void hs_unpack_t0(hs_poly *t0, const uint8_t in[HS_T0_BYTES]);

/* One row of w1Encode (algorithm 28), from one byte a coefficient. */
void hs_pack_w1(uint8_t out[HS_W1_BYTES], const uint8_t w1[HS_N]);

#endif
