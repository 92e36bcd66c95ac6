/* The hook through which the `leveled` profile uses a Keccak coprocessor. */
#ifndef HUSHSIGN_COPROCESSOR_H
#define HUSHSIGN_COPROCESSOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Define this to compute SHAKE256(seed || counter): the 64-byte seed is the XOR of the two halves
 * of seed_shares, and the counter is two little-endian bytes. Write `bytes` bytes to each share,
 * whose XOR is the output (the second may be all zero), and return 1. Return 0, as the library's
 * own weak definition does, to have it done in software. */
int hushsign_coprocessor_expand_mask(uint32_t *first_share, uint32_t *second_share, size_t bytes,
                                     const uint32_t *seed_shares, uint16_t counter);

#ifdef __cplusplus
}
#endif

#endif
