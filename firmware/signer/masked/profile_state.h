/* The masked profile: every secret is held as HS_SHARES shares, from the key to the opening. */
#ifndef HS_SIGNER_MASKED_PROFILE_STATE_H
#define HS_SIGNER_MASKED_PROFILE_STATE_H

#include "gadgets/sample.h"
#include "masking/keccak.h"
#include "masking/plane.h"
#include "masking/sparse.h"

typedef struct {
    hs_small_poly minus_s1[HS_L], s2[HS_K];
    hs_sliced z[HS_L];  /* gamma1 - y; once checked, gamma1 + beta - z */
    hs_sliced r0[HS_K]; /* as hs_sec_decompose leaves it; once checked, gamma2 + beta - r0 */
    hs_sparse challenge;
    hs_small_poly product;
    hs_packed stream;
} hs_masked_signing;

typedef struct {
    hs_eta_scratch sampler;
    hs_sliced fields;
    hs_arith_poly s2;
} hs_masked_keygen;

typedef struct {
    hs_masking masking;
    hs_masked_keccak shake;
    uint8_t seed[HS_SHARES][HS_LONG_SEED_BYTES]; /* rho' or rho'' */
    hs_arith_poly poly;
    union {
        hs_poly vector[HS_L];   /* the NTT of y, or of s1 */
        hs_rotations rotations; /* once the challenge is known */
    } share[HS_SHARES];
    union {
        hs_masked_signing signing;
        hs_masked_keygen keygen;
    };
} hs_profile;

/* The steps that signing and key generation have in common. */

/* Makes `shake` ready to squeeze H(seed || counter). */
void hs_masked_start_stream(hs_profile *profile, uint16_t counter);

/* vector[column] = NTT(poly). */
void hs_masked_keep_transform(hs_profile *profile, unsigned column);

#endif
