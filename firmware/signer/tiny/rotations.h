/* c times a polynomial as a sum of tau rotations, a few coefficients at a time, in the room of one
 * polynomial. The addresses depend on c alone, which is public. */
#ifndef HS_SIGNER_TINY_ROTATIONS_H
#define HS_SIGNER_TINY_ROTATIONS_H

#include "core/stream.h"

#define HS_BLOCK 16 /* coefficients */

/* Where each term of c s starts in the sequence -s, s, -s. */
typedef struct {
    uint16_t starts[HS_TAU];
} hs_challenge_terms;

void hs_terms_of(hs_challenge_terms *terms, const hs_poly *c);

/* Lays out a polynomial of s1 or s2 in slot->narrow. The slot's sponge is then free. */
void hs_extend_secret(hs_slot *slot, const uint8_t packed[HS_ETA_BYTES]);

/* Lays out a polynomial of t0 in the whole slot. */
void hs_extend_t0(hs_slot *slot, const uint8_t packed[HS_T0_BYTES]);

/* Coefficients [first, first + HS_BLOCK) of the product with what was laid out. */
void hs_secret_product(int16_t out[HS_BLOCK], const hs_challenge_terms *c, const hs_slot *slot,
                       size_t first);
void hs_t0_product(int32_t out[HS_BLOCK], const hs_challenge_terms *c, const hs_slot *slot,
                   size_t first);

#endif
