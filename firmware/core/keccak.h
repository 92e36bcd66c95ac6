/* Keccak-f[1600] on a bit-interleaved state. Constant time. */
#ifndef HS_CORE_KECCAK_H
#define HS_CORE_KECCAK_H

#include <stddef.h>
#include <stdint.h>

#define HS_KECCAK_ROUNDS 24
#define HS_KECCAK_LANES  25
#define HS_SHAKE128_RATE 168
#define HS_SHAKE256_RATE 136

/* Lane x + 5y has its even bits in word[2 * lane] and its odd bits in word[2 * lane + 1]. */
typedef struct {
    uint32_t word[2 * HS_KECCAK_LANES];
} hs_keccak_state;

/* The even word, then the odd word, of each round's constant. */
extern const uint32_t hs_keccak_round_constants[2 * HS_KECCAK_ROUNDS];

void hs_keccak_permute(hs_keccak_state *state);

/* Access to the state as FIPS 202 bytes; offset + bytes <= 200. Both are linear and may be given
 * one share of a secret, on the terms of core/poly.h. */
void hs_keccak_xor_bytes(hs_keccak_state *state, const uint8_t *data, size_t offset, size_t bytes);
void hs_keccak_extract_bytes(const hs_keccak_state *state, uint8_t *out, size_t offset,
                             size_t bytes);

#endif
