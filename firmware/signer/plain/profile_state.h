/* State of the unmasked, constant-time profile. */
#ifndef HS_SIGNER_PLAIN_PROFILE_STATE_H
#define HS_SIGNER_PLAIN_PROFILE_STATE_H

#include "core/shake.h"
#include "hushsign.h"
#include "signer/plain/sparse.h"

typedef struct {
    const hushsign_entropy *entropy;
    hs_shake shake;
    uint8_t long_seed[HS_LONG_SEED_BYTES]; /* rho' in key generation, rho'' in signing */
    hs_poly transformed[HS_L];             /* the NTT of s1 or of y */
    hs_poly y[HS_L];                       /* y, then z */
    hs_poly w[HS_K];                       /* w, then w0, then r0 */
    hs_small_poly s1[HS_L];
    hs_small_poly s2[HS_K];
    hs_sparse_challenge challenge;
    union {
        uint8_t packed_y[HS_Z_BYTES];
        hs_poly fields;
        hs_sparse_product product;
    } scratch;
} hs_profile;

#endif
