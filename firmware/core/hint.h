/* Hints (FIPS 204 algorithms 39 and 40), kept in their encoded form (algorithms 20 and 21).
 * All of it is public, and variable time. */
#ifndef HS_CORE_HINT_H
#define HS_CORE_HINT_H

#include <stdbool.h>

#include "core/rounding.h"

typedef struct {
    uint8_t position[HS_OMEGA]; /* of each set hint, row after row; then zeros */
    uint8_t row_end[HS_K];      /* how many positions the rows up to this one take */
} hs_hints;

static inline unsigned hs_hints_row_start(const hs_hints *hints, unsigned row)
{
    return row == 0 ? 0 : hints->row_end[row - 1];
}

/* A row of hints in the making: begin, add each coefficient in turn, end. */
typedef struct {
    unsigned count;
    int32_t margins; /* of c t0 to gamma2 */
} hs_hint_row;

static inline hs_hint_row hs_hint_row_begin(const hs_hints *hints, unsigned row)
{
    return (hs_hint_row){hs_hints_row_start(hints, row), 0};
}

/* MakeHint. Of w1 it matters only whether it is zero. False if this is one hint more than omega. */
HS_ALWAYS_INLINE bool hs_hint_row_add(hs_hint_row *made, hs_hints *hints, unsigned position,
                                      int32_t r0, int32_t ct0, const uint8_t *w1)
{
    if (HS_TAU << (HS_T0_BITS - 1) >= HS_GAMMA2) {
        made->margins |= hs_norm_margin(ct0, HS_GAMMA2);
    }
    /* The high part changes when the low part leaves (-gamma2, gamma2]. The interval of w1 = 0 is
     * the one that also holds -gamma2. */
    const int32_t low = r0 + ct0;
    if (__builtin_expect(low > -HS_GAMMA2 && low <= HS_GAMMA2, 1) ||
        (low == -HS_GAMMA2 && *w1 == 0)) {
        return true;
    }
    if (made->count >= HS_OMEGA) {
        return false;
    }
    hints->position[made->count++] = (uint8_t)position;
    return true;
}

/* False if c t0 has reached gamma2. */
static inline bool hs_hint_row_end(hs_hint_row made, hs_hints *hints, unsigned row)
{
    hints->row_end[row] = (uint8_t)made.count;
    return made.margins >= 0;
}

/* Appends one row to hints that started as zeros. ct0 is as the inverse NTT leaves it. False when
 * the attempt must be rejected: c t0 reaches gamma2, or there are more than omega hints. */
bool hs_hints_append_row(hs_hints *hints, unsigned row, const hs_poly *r0, const hs_poly *ct0,
                         const uint8_t w1[HS_N]);

/* Whether this is the one encoding that HintBitUnpack accepts for some hints. */
bool hs_hints_are_canonical(const hs_hints *hints);

/* w1 = UseHint(hints, w) for one row of canonical hints. |w| < q. */
void hs_hints_apply_row(uint8_t w1[HS_N], const hs_hints *hints, unsigned row, const hs_poly *w);

#endif
