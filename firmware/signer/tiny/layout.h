/* The workspace of the plain profile with MEMORY=small. What the shared code has names for lies in
 * parts of the profile's state that are idle at the time. */
#ifndef HS_SIGNER_LAYOUT_H
#define HS_SIGNER_LAYOUT_H

#include "signer/message.h"
#include "signer/profile.h"

typedef union {
    hs_profile profile;
    hushsign_seed seed; /* absorbed before w or the scratch polynomial is used */
} hs_secrets;

typedef union {
    hs_secrets secrets;
    hs_poly a_row[1]; /* no row is expanded: this is the profile's scratch polynomial */
    struct {
        uint8_t before_slot[offsetof(hs_profile, slot)];
        hs_poly t;
    };
} hs_keygen_workspace;

typedef struct {
    hs_secrets secrets;
    const hushsign_matrix *matrix; /* all of A, or NULL if it is sampled as needed */
} hs_sign_workspace;

typedef struct {
    hs_slot slot;
    union {
        hs_narrow_poly sum; /* a row of A z - c t1 2^13 */
        hs_shake challenge_hash;
        struct {
            uint8_t w1[HS_N];
            uint8_t packed_w1[HS_W1_BYTES];
        };
        hs_digests digests; /* until the commitment hash has absorbed mu */
    };
    hs_shake commitment_hash;
} hs_verify_workspace;

#endif
