/* The masked profile: every secret is held as HS_SHARES shares, from the key to the opening. */
#ifndef HS_SIGNER_MASKED_PROFILE_STATE_H
#define HS_SIGNER_MASKED_PROFILE_STATE_H

#include "signer/masked/signing_state.h"
/* Needs hs_signing. */
#include "signer/masked_key/state.h"

#endif
