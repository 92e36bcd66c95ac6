#include "gadgets/decompose.h"

#include "gadgets/unmask.h"
#include "masking/adder.h"
#include "masking/convert.h"
#include "masking/sharewise.h"
#include "masking/slice.h"

#define DELTA HS_W1_VALUES /* (q - 1) / (2 gamma2): 16 or 44 */

/* Non-restoring division of x < 11 * 2^18 in 22 planes: the remainder ends in planes 0 .. 3 and
 * the quotient in planes 4 .. 21. A five-plane window holds the running remainder, in [-11, 11);
 * the complement of its sign is the next bit of the quotient, and stays where it is. */
static void divide_by_11(hs_plane *x, hs_masking *masking)
{
    hs_plane *const negative = &masking->flag[0];
    const hs_plane *non_negative = &hs_plane_ones;
    hs_plane_copy(negative, &hs_plane_zeros);
    for (unsigned at = HS_W0_BITS; at-- > 0;) {
        /* 01011 = 11 after a negative remainder, else 10101 = -11 */
        const hs_addend step = {{&hs_plane_ones, negative, non_negative, negative, non_negative}};
        hs_plane *const sign = &x[at + 4];
        hs_add(&x[at], &step, 5, HS_ALL_SHARES, masking);
        hs_plane_copy(negative, sign);
        hs_span_not(sign, 0);
        non_negative = sign;
    }
    hs_addend restore;
    hs_addend_if(&restore, negative, 11);
    hs_add(x, &restore, 4, HS_ALL_SHARES, masking);
}

/* Since 2 gamma2 delta = -1 mod q, delta (gamma2 - w) mod q = w1 + delta (gamma2 - w0), for every
 * w: w1 and gamma2 - w0 are the remainder and quotient of one division by delta. */
void hs_sec_decompose(uint8_t w1[HS_N], hs_sliced *w0, hs_arith_poly *w, hs_masking *masking)
{
    HS_EACH_SHARE(i)
    {
        hs_share_scale(&w->share[i], -DELTA, i == 0 ? DELTA * HS_GAMMA2 : 0, &masking->masks);
    }
    hs_a2b(w0, w, masking);
    if (DELTA == 4 * 11) {
        divide_by_11(&w0->bit[2], masking);
    }
    /* The verifier recomputes w1; for a rejected attempt, that it is harmless is a premise. */
    hs_sec_unmask(w0->bit, HS_W1_BITS, HS_OPEN_W1, &masking->masks);
    hs_unslice_w1(w1, w0->bit);
    hs_leave_domain();
}
