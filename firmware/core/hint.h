/* Hints (FIPS 204 algorithms 39 and 40), kept in their encoded form (algorithms 20 and 21).
 * All of it is public, and variable time. */
#ifndef HS_CORE_HINT_H
#define HS_CORE_HINT_H

#include <stdbool.h>

#include "core/poly.h"

typedef struct {
    uint8_t position[HS_OMEGA]; /* of each set hint, row after row; then zeros */
    uint8_t row_end[HS_K];      /* how many positions the rows up to this one take */
} hs_hints;

#define HS_CT0_CAN_REACH_GAMMA2 (HS_TAU << (HS_T0_BITS - 1) >= HS_GAMMA2)

/* The high part changes when the low part leaves (-gamma2, gamma2]. The interval of w1 = 0 is the
 * one that also holds -gamma2. A macro, so that w1 is read only then. */
#define HS_KEEPS_HIGH_PART(low, w1)                                                                \
    (__builtin_expect((low) > -HS_GAMMA2 && (low) <= HS_GAMMA2, 1) ||                              \
     ((low) == -HS_GAMMA2 && (w1) == 0))

/* Appends one row to hints that started as zeros. ct0 is as the inverse NTT leaves it. False when
 * the attempt must be rejected: c t0 reaches gamma2, or there are more than omega hints. */
bool hs_hints_append_row(hs_hints *hints, unsigned row, const hs_poly *r0, const hs_poly *ct0,
                         const uint8_t w1[HS_N]);

/* Whether this is the one encoding that HintBitUnpack accepts for some hints. */
bool hs_hints_are_canonical(const hs_hints *hints);

/* w1 = UseHint(hints, w) for one row of canonical hints. |w| < q. */
void hs_hints_apply_row(uint8_t w1[HS_N], const hs_hints *hints, unsigned row, const hs_poly *w);

#endif
