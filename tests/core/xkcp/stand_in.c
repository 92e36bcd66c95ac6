/* Our permutation behind XKCP's interface. The state is complemented and not interleaved, so code
 * that goes round the interface gets wrong results. */
#include <string.h>

#include "KeccakP-1600-SnP.h"
#include "core/keccak.h"

void KeccakP1600_Initialize(KeccakP1600_state *state)
{
    memset(state->complement, 0xff, sizeof state->complement);
}

void KeccakP1600_AddByte(KeccakP1600_state *state, unsigned char data, unsigned offset)
{
    state->complement[offset] ^= data;
}

void KeccakP1600_AddBytes(KeccakP1600_state *state, const unsigned char *data, unsigned offset,
                          unsigned length)
{
    for (unsigned i = 0; i < length; i++) {
        KeccakP1600_AddByte(state, data[i], offset + i);
    }
}

void KeccakP1600_ExtractBytes(const KeccakP1600_state *state, unsigned char *data, unsigned offset,
                              unsigned length)
{
    for (unsigned i = 0; i < length; i++) {
        data[i] = (uint8_t)~state->complement[offset + i];
    }
}

void KeccakP1600_Permute_24rounds(KeccakP1600_state *state)
{
    uint8_t bytes[sizeof *state];
    hs_keccak_state ours = {{0}};
    KeccakP1600_ExtractBytes(state, bytes, 0, sizeof bytes);
    hs_keccak_xor_bytes(&ours, bytes, 0, sizeof bytes);
    hs_keccak_permute(&ours);
    hs_keccak_extract_bytes(&ours, bytes, 0, sizeof bytes);
    KeccakP1600_Initialize(state);
    KeccakP1600_AddBytes(state, bytes, 0, sizeof bytes);
}
