/* The state behind hs_shake: our Keccak, under the names of XKCP's KeccakP-1600 interface. */
#ifndef HS_CORE_SPONGE_H
#define HS_CORE_SPONGE_H

#include "core/interleave.h"
#include "core/keccak.h"
#include "core/wipe.h"

typedef hs_keccak_state KeccakP1600_state;

#define KeccakP1600_StaticInitialize()
#define KeccakP1600_Initialize(state) hs_wipe(state, sizeof(hs_keccak_state))
#define KeccakP1600_AddBytes          hs_keccak_xor_bytes
#define KeccakP1600_Permute_24rounds  hs_keccak_permute
#define KeccakP1600_ExtractBytes      hs_keccak_extract_bytes

/* What follows goes round that interface, for speed. */

HS_ALWAYS_INLINE void hs_sponge_flip_last_bit(KeccakP1600_state *state, uint32_t rate)
{
    state->word[(rate / 4) - 1] ^= 0x80000000; /* it is an odd bit */
}

/* A SHAKE128 block as pairs of words, each of which hs_sponge_lane decodes. It lasts until the
 * end of the enclosing braces or the next change of the state. */
#define HS_SPONGE_BLOCK(state) ((const uint32_t *)(state)->word)
#define hs_sponge_lane         hs_lane_deinterleave

#endif
