/* Whole library calls, for the commands and for the operations `keygen` and `sign`. They need all
 * of the workspace, so their data moves between it and the session outside the trigger. */
#ifndef TARGET_SIGNER_OPERATIONS_H
#define TARGET_SIGNER_OPERATIONS_H

#include "hushsign.h"

void target_forget_key(void);

/* Loads the stored key at the start of the input, and erases the input. */
int target_take_key(void);

/* Returns a copy of the seed, which lasts through the next of the two calls below. */
const hushsign_seed *target_take_seed(const void *shares);

/* Both erase the input, raise the trigger and fill the output. NULL draws a fresh seed. */
int target_make_key(const hushsign_seed *seed);
int target_make_signature(const hushsign_seed *rnd);

#endif
