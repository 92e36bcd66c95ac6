/* State of the plain profile with MEMORY=small: w at three bytes a coefficient, and one polynomial.
 * y is derived again whenever it is needed, and s1 and s2 are read from the key. */
#ifndef HS_SIGNER_TINY_PROFILE_STATE_H
#define HS_SIGNER_TINY_PROFILE_STATE_H

#include "core/stream.h"
#include "hushsign.h"
#include "signer/tiny/rotations.h"

typedef struct {
    union {
        hs_narrow_poly w[HS_K]; /* its transform, then w0, then r0; see tiny/sign.c */
        struct {                /* key generation keeps no w */
            hs_poly scratch;
            hs_narrow_poly sum;
        };
    };
    union {
        hs_slot slot;
        hs_shake shake; /* the slot's */
    };
    uint8_t long_seed[HS_LONG_SEED_BYTES]; /* rho' in key generation, rho'' in signing */
    union {
        const hushsign_entropy *entropy; /* until the seed is drawn */
        const hushsign_key *key;
    };
    hs_challenge_terms challenge;
    uint16_t counters[HS_L]; /* ExpandMask's, for each column of y */
} hs_profile;

/* These two stand in for hs_profile_multiply_row and hs_profile_open_z. matrix may be NULL. */
void hs_tiny_multiply(hs_profile *profile, const hushsign_matrix *matrix);
void hs_tiny_open_z(hs_profile *profile, unsigned column, uint8_t packed[HS_Z_BYTES]);

/* What w[row] holds once it is decomposed: the low part, and whether the high part is 0. */
static inline int32_t hs_tiny_low_part(int32_t kept)
{
    return kept >> 1;
}

static inline uint8_t hs_tiny_has_high_part(int32_t kept)
{
    return (uint8_t)(kept & 1);
}

#endif
