/* Erasure that the compiler cannot drop. */
#ifndef HS_CORE_WIPE_H
#define HS_CORE_WIPE_H

/* No operation on secrets goes deeper; tests/signer/test_cortex_m.py holds them to it. */
#define HS_STACK_WIPE_BYTES 2048

#ifndef __ASSEMBLER__
#include <stddef.h>

/* Zeroes bytes at any alignment. */
void hs_wipe(void *memory, size_t bytes);

/* Zeroes the HS_STACK_WIPE_BYTES below the caller's frame, where its callees kept their locals.
 * On Cortex-M it also clears the scratch registers. */
void hs_wipe_stack(void);

/* The same for a smaller depth, a multiple of 16. A host's frames are wiped in full. */
void hs_wipe_stack_to(size_t bytes);
#endif

#endif
