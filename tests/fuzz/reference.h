/* The parts of FIPS 204's verification that read a signature, as the standard words them. They
 * share only SHAKE with the library. */
#ifndef FUZZ_REFERENCE_H
#define FUZZ_REFERENCE_H

#include <stdbool.h>

#include "signer/encoding.h"

/* Algorithm 21. Even when it refuses, `h` has every position that the counts point to. */
bool reference_unpack_hints(bool h[HS_K][HS_N], const uint8_t y[HS_OMEGA + HS_K]);

bool reference_z_is_short(const hs_signature *signature);

/* Lines 9 to 12 of algorithm 8, for the public key of all zeros. Its t1 removes c from them, so
 * any z and h have a commitment that fits. */
void reference_commit(hs_signature *signature, bool h[HS_K][HS_N],
                      const uint8_t mu[HUSHSIGN_MU_BYTES]);

#endif
