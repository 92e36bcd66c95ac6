/* What every operation on secrets does on its way out. */
#ifndef HS_SIGNER_CLEANUP_H
#define HS_SIGNER_CLEANUP_H

#include "core/bytes.h"
#include "core/wipe.h"
#include "signer/workspace.h"

/* Marks the body of an operation. It must have a frame of its own, below the one that wipes. */
#define HS_SECRET_FRAME static __attribute__((noinline))

/* How far the tiny build's frames reach below the one that wipes, with a margin. They hold for our
 * permutation and flags only; tests/signer/test_cortex_m.py holds the operations to them. */
#define HS_TINY_SIGNING_DEPTH 608
#define HS_TINY_KEY_DEPTH     1024

HS_ALWAYS_INLINE void hs_wipe_secrets_to(hushsign_workspace *workspace, size_t tiny_depth)
{
    hs_wipe(&hs_workspace_of(workspace)->secrets, sizeof(hs_secrets));
    if (HUSHSIGN_SHALLOW_WIPE) {
        hs_wipe_stack_to(tiny_depth);
    } else {
        hs_wipe_stack();
    }
}

HS_ALWAYS_INLINE void hs_wipe_secrets(hushsign_workspace *workspace)
{
    hs_wipe_secrets_to(workspace, HS_TINY_KEY_DEPTH);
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
