/* Arithmetic on one share. Each function is constant-time, and is followed by hs_leave_domain. */
#ifndef HS_MASKING_SHAREWISE_H
#define HS_MASKING_SHAREWISE_H

#include <stddef.h>

#include "masking/shares.h"

void hs_share_xor(uint32_t *x, const uint32_t *y, size_t words);
void hs_share_copy(hs_poly *out, const hs_poly *in);
void hs_share_add(hs_poly *x, const hs_poly *y);

/* x += constant and x = top - x, with no reduction. */
void hs_share_offset(hs_poly *x, int32_t constant);
void hs_share_subtract_from(hs_poly *x, int32_t top);

/* x = factor * x + constant mod q, in [0, q); before reduction it must lie in (-2^30, 2^30). */
void hs_share_scale(hs_poly *x, int32_t factor, int32_t constant);
void hs_small_scale(hs_small_share *x, int32_t factor, int32_t constant);

/* `count` values mod q, a multiple of 4, from HS_UNIFORM_WORDS(count) masks. Each four are the
 * leading base-q digits of a 160-bit fraction, so within q^4 / 2^160 < 2^-68 of uniform. */
#define HS_UNIFORM_WORDS(count) ((size_t)(count) / 4 * 5)
void hs_share_uniform(int32_t *out, size_t count, const uint32_t *masks);

/* Appends the coefficients whose bit is set in the public plane `wanted` to the `length` that
 * `out` has, until it is full, and returns the new length. */
unsigned hs_share_append(hs_poly *out, unsigned length, const hs_poly *in,
                         const uint32_t wanted[HS_PLANE_WORDS]);

/* The last share of each plane becomes the XOR of all. The planes must just have had an SNI
 * refresh; all that follows is in the last domain. */
void hs_gather_into_last(hs_plane *x, unsigned planes);

#endif
