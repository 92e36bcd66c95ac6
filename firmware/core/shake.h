/* Incremental SHAKE (FIPS 202): init, absorb any number of times, finish, then squeeze. */
#ifndef HS_CORE_SHAKE_H
#define HS_CORE_SHAKE_H

#include "sponge.h" /* ours or XKCP's, as the build chooses */

typedef struct {
    KeccakP1600_state state;
    uint32_t rate;
    uint32_t position; /* bytes of the current block already absorbed or squeezed */
} hs_shake;

/* rate is HS_SHAKE128_RATE or HS_SHAKE256_RATE. */
void hs_shake_init(hs_shake *shake, uint32_t rate);
void hs_shake_absorb(hs_shake *shake, const uint8_t *data, size_t bytes);
void hs_shake_finish(hs_shake *shake);
void hs_shake_squeeze(hs_shake *shake, uint8_t *out, size_t bytes);

#endif
