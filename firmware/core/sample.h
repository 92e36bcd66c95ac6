/* Sampling from public seeds. Variable time. */
#ifndef HS_CORE_SAMPLE_H
#define HS_CORE_SAMPLE_H

#include "core/poly.h"
#include "core/shake.h"

/* One row of ExpandA (FIPS 204 algorithm 32): NTT domain, coefficients in [0, q). */
void hs_expand_a_row(hs_poly a_row[HS_L], const uint8_t rho[HS_SEED_BYTES], unsigned row);

/* SampleInBall (algorithm 29): tau coefficients are 1 or -1, the others 0. */
void hs_sample_in_ball(hs_poly *c, const uint8_t commitment[HS_COMMITMENT_BYTES]);

/* The same with the caller's sponge, not one on the stack. */
void hs_sample_in_ball_with(hs_poly *c, const uint8_t commitment[HS_COMMITMENT_BYTES],
                            hs_shake *shake);

#endif
