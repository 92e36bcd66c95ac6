#include "core/hint.h"

bool hs_hints_append_row(hs_hints *hints, unsigned row, const hs_poly *r0, const hs_poly *ct0,
                         const uint8_t w1[HS_N])
{
    hs_hint_row made = hs_hint_row_begin(hints, row);
#pragma GCC unroll 4
    for (unsigned i = 0; i < HS_N; i++) {
        const int32_t shift = hs_centre_small(ct0->coeff[i]);
        if (!hs_hint_row_add(&made, hints, i, r0->coeff[i], shift, &w1[i])) {
            return false;
        }
    }
    return hs_hint_row_end(made, hints, row);
}

bool hs_hints_are_canonical(const hs_hints *hints)
{
    for (unsigned row = 0; row < HS_K; row++) {
        unsigned start = hs_hints_row_start(hints, row);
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
    for (unsigned i = hs_hints_row_start(hints, row); i < hints->row_end[row]; i++) {
        unsigned position = hints->position[i];
        hs_parts parts = hs_decompose(hs_canonical(w->coeff[position]));
        int32_t high = parts.high + (parts.low > 0 ? 1 : HS_W1_VALUES - 1);
        w1[position] = (uint8_t)(high < HS_W1_VALUES ? high : high - HS_W1_VALUES);
    }
}
