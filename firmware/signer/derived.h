/* The part of a key that a profile computes once, at key generation or import. */
#ifndef HS_SIGNER_DERIVED_H
#define HS_SIGNER_DERIVED_H

#include "signer/encoding.h"
#include "signer/workspace.h"

/* Fills key->derived, after hs_profile_begin. `generated` is the public key that has just been made
 * with it, or NULL on import. Only profiles with HUSHSIGN_DERIVED_WORDS > 0 define this. */
HUSHSIGN_MUST_CHECK int hs_derive_key(hushsign_key *key, const hs_public_key *generated,
                                      hs_keygen_workspace *work);

/* hs_derive_key where the profile has one, then the state of the entropy source. */
HUSHSIGN_MUST_CHECK static inline int
hs_complete_key(hushsign_key *key, const hs_public_key *generated, hs_keygen_workspace *work)
{
    const int result =
        HUSHSIGN_DERIVED_WORDS > 0 ? hs_derive_key(key, generated, work) : HUSHSIGN_OK;
    return result == HUSHSIGN_OK ? hs_profile_status(&work->secrets.profile) : result;
}

#endif
