/* The state behind hs_shake: that of a prebuilt XKCP, reached through its interface alone.
 * ../own/sponge.h describes the additions. */
#ifndef HS_CORE_SPONGE_H
#define HS_CORE_SPONGE_H

#include <KeccakP-1600-SnP.h>

#include "core/interleave.h"
#include "core/keccak.h"

_Static_assert(sizeof(KeccakP1600_state) == 200 && _Alignof(KeccakP1600_state) <= 8,
               "XKCP_LIB needs a KeccakP1600_state of 200 bytes, aligned to at most 8");

static inline void hs_sponge_flip_last_bit(KeccakP1600_state *state, uint32_t rate)
{
    KeccakP1600_AddByte(state, 0x80, rate - 1);
}

static inline const uint32_t *hs_sponge_extract_block(uint32_t block[HS_SHAKE128_RATE / 4],
                                                      const KeccakP1600_state *state)
{
    KeccakP1600_ExtractBytes(state, (uint8_t *)block, 0, HS_SHAKE128_RATE);
    return block;
}

#define HS_SPONGE_BLOCK(state) hs_sponge_extract_block((uint32_t[HS_SHAKE128_RATE / 4]){0}, state)

static inline hs_lane hs_sponge_lane(const uint32_t words[2])
{
    return (hs_lane){words[0], words[1]};
}

#endif
