/* What the plain profile's two memory strategies share. tiny/ is the small one. */
#ifndef HS_SIGNER_PLAIN_COMMON_H
#define HS_SIGNER_PLAIN_COMMON_H

#include "core/opening.h"
#include "signer/profile.h"

/* Starts SHAKE256(long_seed || counter), the stream of ExpandS and of ExpandMask. */
void hs_plain_start_stream(hs_profile *profile, uint16_t counter);

/* RejBoundedPoly (FIPS 204 algorithm 31) for polynomial `index` of s1 || s2. It goes to the key,
 * and to fields as eta - coefficient. */
void hs_plain_sample_secret(hs_profile *profile, hushsign_key *key, unsigned index,
                            hs_poly *fields);

void hs_plain_fields_to_coefficients(hs_poly *poly);

/* Adds s2 to a row of A s1, and opens the sum in [0, q). */
void hs_plain_open_t(hs_poly *t, const hs_poly *s2_fields);

/* Polynomial `index` of s1 || s2, packed. */
static inline const uint8_t *hs_plain_secret(const hushsign_key *key, size_t index)
{
    return (const uint8_t *)key->share[0] + HS_KEY_S1_OFFSET(index);
}

/* Opens whether an OR of margins is non-negative. */
static inline bool hs_plain_open_verdict(int32_t margins, hs_reason reason)
{
    uint32_t passes = ~(uint32_t)margins >> 31;
    hs_open_shares(&passes, &passes, 1, reason);
    return passes != 0;
}

#endif
