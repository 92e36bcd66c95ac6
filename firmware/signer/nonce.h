/* The nonce mode that the build chose (docs/nonce-modes.md). All of it folds at compile time. */
#ifndef HS_SIGNER_NONCE_H
#define HS_SIGNER_NONCE_H

#include "core/params.h"

#define HS_RECYCLES (HUSHSIGN_NONCE_ALT_Z || HUSHSIGN_NONCE_ALT_R0)

/* r0 comes first because it fails more often, and alt-r0 needs it so. The proof of alt-z needs z
 * first: a column that is kept must have decided nothing but the challenge. */
#define HS_Z_FIRST (HUSHSIGN_NONCE_ALT_Z && !HUSHSIGN_NONCE_ALT_R0)

/* How many columns of y, from the first, the attempt after a failed check must sample anew. */
static inline unsigned hs_spent_by_r0(void)
{
    return HUSHSIGN_NONCE_ALT_R0 ? 1 : HS_L;
}

/* The columns that passed are spent too: a second check would bias them. */
static inline unsigned hs_spent_by_z(unsigned column)
{
    return HUSHSIGN_NONCE_ALT_Z ? column + 1 : HS_L;
}

#endif
