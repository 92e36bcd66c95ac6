/* What every operation on secrets does on its way out. */
#ifndef HS_SIGNER_CLEANUP_H
#define HS_SIGNER_CLEANUP_H

#include "core/bytes.h"
#include "core/wipe.h"
#include "signer/workspace.h"

/* Marks the body of an operation. It must have a frame of its own, below the one that wipes. */
#define HS_SECRET_FRAME static __attribute__((noinline))

HS_ALWAYS_INLINE void hs_wipe_secrets(hushsign_workspace *workspace)
{
    hs_wipe(&hs_workspace_of(workspace)->secrets, sizeof(hs_secrets));
    hs_wipe_stack();
}

/* Passes a result on, and zeroes the output if it is an error. */
static inline int hs_discard_on_error(int result, void *output, size_t bytes)
{
    if (result != HUSHSIGN_OK && output != NULL) {
        hs_wipe(output, bytes);
    }
    return result;
}

#endif
