/* What a hushsign_workspace holds during each operation. */
#ifndef HS_SIGNER_WORKSPACE_H
#define HS_SIGNER_WORKSPACE_H

#include "layout.h" /* rows/ or tiny/ */

typedef union {
    hs_secrets secrets;
    hs_keygen_workspace keygen;
    hs_sign_workspace sign;
    hs_verify_workspace verify;
} hs_workspace;

_Static_assert(_Alignof(hs_workspace) <= _Alignof(hushsign_workspace), "workspace alignment");

static inline hs_workspace *hs_workspace_of(hushsign_workspace *workspace)
{
    return (hs_workspace *)workspace;
}

#endif
