/* c times the secret polynomials, numbered in the order of the checks: s2, then s1. Make picks one
 * of two methods, paired/ or sparse/, and docs/kernels.md compares them. */
#ifndef HS_SIGNER_PLAIN_MULTIPLIER_H
#define HS_SIGNER_PLAIN_MULTIPLIER_H

#include "core/pack.h"
#include "hushsign.h"

#define HS_SECRET_POLYS (HS_K + HS_L)

typedef struct hs_multiplier hs_multiplier;

/* Returns a negative value exactly when a coefficient is out of range. */
int32_t hs_multiplier_load(hs_multiplier *multiplier, const hushsign_key *key, hs_poly *scratch);

void hs_multiplier_set_challenge(hs_multiplier *multiplier, const hs_poly *c);

/* w0 -= c s2[row] and y += c s1[column]. Each returns the OR of the result's margins to its bound.
 * Calls for one challenge come in order, and scratch is left alone between them. */
int32_t hs_multiplier_make_r0(hs_multiplier *multiplier, hs_poly *w0, unsigned row,
                              hs_poly *scratch);
int32_t hs_multiplier_make_z(hs_multiplier *multiplier, hs_poly *y, unsigned column,
                             hs_poly *scratch);

/* The key's fields, which hold eta - coefficient. */
static inline void hs_unpack_secret(hs_poly *fields, const hushsign_key *key, size_t index)
{
    size_t offset = index < HS_K ? HS_KEY_S2_OFFSET(index) : HS_KEY_S1_OFFSET(index - HS_K);
    hs_unpack(fields, (const uint8_t *)key->share[0] + offset, HS_ETA_BITS);
}

#endif
