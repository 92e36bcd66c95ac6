/* Reading the caller's entropy source. */
#ifndef HS_CORE_ENTROPY_H
#define HS_CORE_ENTROPY_H

#include "hushsign.h"

/* Status reads before a silent RNG counts as dead. A working one answers within a few dozen. */
#define HS_ENTROPY_MAX_POLLS 100000

/* Fills out, or zeroes it and returns HUSHSIGN_ERROR_ENTROPY. entropy may be NULL, which fails. */
HUSHSIGN_MUST_CHECK int hs_entropy_read(const hushsign_entropy *entropy, uint32_t *out,
                                        size_t words);

/* Polls the status register until a word is ready: HUSHSIGN_OK or HUSHSIGN_ERROR_ENTROPY. It is
 * the only code whose length depends on the RNG's timing, and it never sees a random word. */
HUSHSIGN_MUST_CHECK int hs_entropy_wait(const hushsign_entropy *entropy);

#endif
