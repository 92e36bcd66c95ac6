/* The workspace of builds that hold a row of A or all of it. Make picks this folder or tiny/. */
#ifndef HS_SIGNER_LAYOUT_H
#define HS_SIGNER_LAYOUT_H

#include "core/shake.h"
#include "signer/profile.h"

/* Everything in a workspace that can be secret. */
typedef struct {
    hs_profile profile;
    hushsign_seed seed;
} hs_secrets;

typedef struct {
    hs_secrets secrets;
    hs_poly a_row[HS_L];
    hs_poly t;
} hs_keygen_workspace;

typedef struct {
    hs_secrets secrets;
    const hushsign_matrix *matrix; /* all of A, or NULL if its rows are expanded as needed */
    _Alignas(hushsign_matrix) uint8_t
        own_matrix[HUSHSIGN_SMALL_MEMORY ? 4 : sizeof(hushsign_matrix)];
    union {
        hs_poly a_row[HUSHSIGN_SMALL_MEMORY ? HS_L : 1];
        struct {
            hs_poly challenge;
            hs_poly opened; /* z or r0 */
            hs_poly ct0;
        };
    };
    _Alignas(uint32_t) uint8_t w1[HS_K][HS_N];
    hs_shake commitment_hash;
} hs_sign_workspace;

typedef struct {
    hs_poly row[HS_L + 1];    /* a row of A, then t1 */
    hs_poly vector[HS_L + 1]; /* z, then -2^13 c */
    _Alignas(uint32_t) uint8_t w1[HS_N];
    hs_shake commitment_hash;
} hs_verify_workspace;

#endif
