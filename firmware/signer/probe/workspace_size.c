/* Compiled to assembly only: lib.mk reads the sizes of the workspaces from the output. */
#include "signer/workspace.h"

void hs_report_workspace_size(void);

void hs_report_workspace_size(void)
{
    __asm__ volatile("\n.ascii \"workspace bytes %c0 %c1\""
                     :
                     : "i"((sizeof(hs_workspace) + 7) / 8 * 8),
                       "i"((sizeof(hs_verify_workspace) + 7) / 8 * 8));
}
