/* The part of XKCP's KeccakP-1600 interface that the library uses, for stand_in.c. */
#ifndef STAND_IN_KECCAK_P_1600_SNP_H
#define STAND_IN_KECCAK_P_1600_SNP_H

#include <stdint.h>

typedef struct {
    _Alignas(8) uint8_t complement[200];
} KeccakP1600_state;

#define KeccakP1600_StaticInitialize()
void KeccakP1600_Initialize(KeccakP1600_state *state);
void KeccakP1600_AddByte(KeccakP1600_state *state, unsigned char data, unsigned offset);
void KeccakP1600_AddBytes(KeccakP1600_state *state, const unsigned char *data, unsigned offset,
                          unsigned length);
void KeccakP1600_Permute_24rounds(KeccakP1600_state *state);
void KeccakP1600_ExtractBytes(const KeccakP1600_state *state, unsigned char *data, unsigned offset,
                              unsigned length);

#endif
