/* State of the unmasked, constant-time profile. */
#ifndef HS_SIGNER_PLAIN_PROFILE_STATE_H
#define HS_SIGNER_PLAIN_PROFILE_STATE_H

#include "core/poly.h"
#include "core/shake.h"
#include "hushsign.h"
#include "multiplier_state.h"

typedef struct {
    const hushsign_entropy *entropy;
    hs_shake shake;
    uint8_t long_seed[HS_LONG_SEED_BYTES]; /* rho' in key generation, rho'' in signing */
    hs_poly transformed[HS_L];             /* the NTT of s1 or of y */
    hs_poly y[HS_L];                       /* y, then z */
    hs_poly w[HS_K];                       /* w, then w0, then r0 */
    hs_multiplier multiplier;
    hs_poly scratch;
} hs_profile;

#endif
