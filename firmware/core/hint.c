#include "core/hint.h"

#include "core/rounding.h"

static unsigned row_start(const hs_hints *hints, unsigned row)
{
    return row == 0 ? 0 : hints->row_end[row - 1];
}

bool hs_hints_append_row(hs_hints *hints, unsigned row, const hs_poly *r0, const hs_poly *ct0,
                         const uint8_t w1[HS_N])
{
    unsigned count = row_start(hints, row);
    int32_t margins = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < HS_N; i++) {
        int32_t shift = hs_centre_small(ct0->coeff[i]);
        if (HS_CT0_CAN_REACH_GAMMA2) {
            margins |= hs_norm_margin(shift, HS_GAMMA2);
        }
        int32_t low = r0->coeff[i] + shift;
        if (HS_KEEPS_HIGH_PART(low, w1[i])) {
            continue;
        }
        if (count >= HS_OMEGA) {
            return false;
        }
        hints->position[count++] = (uint8_t)i;
    }
    hints->row_end[row] = (uint8_t)count;
    return margins >= 0;
}

bool hs_hints_are_canonical(const hs_hints *hints)
{
    for (unsigned row = 0; row < HS_K; row++) {
        unsigned start = row_start(hints, row);
        unsigned end = hints->row_end[row];
        if (end < start || end > HS_OMEGA) {
            return false;
        }
        for (unsigned i = start + 1; i < end; i++) {
            if (hints->position[i - 1] >= hints->position[i]) {
                return false;
            }
        }
    }
    for (unsigned i = hints->row_end[HS_K - 1]; i < HS_OMEGA; i++) {
        if (hints->position[i] != 0) {
            return false;
        }
    }
    return true;
}

void hs_hints_apply_row(uint8_t w1[HS_N], const hs_hints *hints, unsigned row, const hs_poly *w)
{
#pragma GCC unroll 4
    for (unsigned i = 0; i < HS_N; i++) {
        w1[i] = (uint8_t)hs_decompose(hs_canonical(w->coeff[i])).high;
    }
    for (unsigned i = row_start(hints, row); i < hints->row_end[row]; i++) {
        unsigned position = hints->position[i];
        hs_parts parts = hs_decompose(hs_canonical(w->coeff[position]));
        int32_t high = parts.high + (parts.low > 0 ? 1 : HS_W1_VALUES - 1);
        w1[position] = (uint8_t)(high < HS_W1_VALUES ? high : high - HS_W1_VALUES);
    }
}
