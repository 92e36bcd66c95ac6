#include "masking/convert.h"

#include "masking/adder.h"
#include "masking/sharewise.h"
#include "masking/slice.h"
#include "masking/small.h"
#include "order.h"

enum {
    LAST_SHARE = HS_SHARES - 1,
    SIGN = HS_Q_BITS
};

static const hs_span all_but_last = {0, LAST_SHARE};
static const hs_span last_alone = {LAST_SHARE, 1};

/* A sum of one number in [-q, 0) and one in [0, q) needs only a single correction mod q. */
typedef enum {
    BELOW_ZERO,
    FROM_ZERO
} residue_range;

/* Brings x from [-q, q) into `range`. */
static void correct(hs_sliced *x, residue_range range, hs_span span, hs_masking *masking)
{
    hs_plane *const sign = &x->bit[SIGN];
    hs_addend step;
    if (range == BELOW_ZERO) {
        hs_span_not(sign, span.first);
    }
    hs_addend_if(&step, sign, range == BELOW_ZERO ? (uint32_t)-HS_Q : HS_Q);
    hs_add(x->bit, &step, HS_Q_BITS, span, masking);
    hs_span_xor(sign, &hs_plane_zeros, &hs_plane_zeros, span);
    if (range == BELOW_ZERO) {
        hs_span_not(sign, span.first);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): at most four calls deep */
static void a2b_span(hs_sliced *out, hs_arith_poly *x, residue_range range, hs_span span,
                     hs_masking *masking)
{
    if (span.count == 1) {
        hs_poly *const share = &x->share[span.first];
        if (range == BELOW_ZERO) {
            hs_share_offset(share, share, -HS_Q, &masking->masks);
        }
        hs_slice(out->bit, span.first, share, HS_SLICED_BITS, &masking->masks);
        hs_leave_domain();
        return;
    }
    a2b_span(out, x, BELOW_ZERO, hs_low_half(span), masking);
    a2b_span(out, x, FROM_ZERO, hs_high_half(span), masking);
    hs_merge(out->bit, HS_SLICED_BITS, span, masking);
    correct(out, range, span, masking);
}

/* Adds up the shares of the span, each already sliced, mod 256. */
/* NOLINTNEXTLINE(misc-no-recursion): at most four calls deep */
static void merge_small(hs_plane *x, hs_span span, hs_masking *masking)
{
    if (span.count > 1) {
        merge_small(x, hs_low_half(span), masking);
        merge_small(x, hs_high_half(span), masking);
        hs_merge(x, HS_SMALL_BITS, span, masking);
    }
}

/* Adds x to the sum of masks that masking->number holds in all shares but the last. */
static void add_to_masks(const hs_plane *x, unsigned bits, unsigned width, hs_masking *masking)
{
    hs_addend addend;
    for (unsigned k = 0; k < width; k++) {
        hs_span_xor(&masking->number.bit[k], &hs_plane_zeros, &hs_plane_zeros, last_alone);
    }
    hs_addend_number(&addend, x, bits);
    hs_add(masking->number.bit, &addend, width, HS_ALL_SHARES, masking);
}

/* Adds up masking->number in its last share. This opens nothing: the number is uniform, and is
 * itself the last arithmetic share. Two shares have no partial sums to protect, and each plane but
 * the first has just been masked afresh by its carry, so there only that one is refreshed. */
static void gather_last_share(unsigned width, hs_masking *masking)
{
    for (unsigned k = 0; k < (HS_SHARES == 2 ? 1 : width); k++) {
        hs_plane_refresh(&masking->number.bit[k], &masking->masks);
    }
    hs_gather_into_last(masking->number.bit, width);
}

void hs_a2b(hs_sliced *out, hs_arith_poly *x, hs_masking *masking)
{
    a2b_span(out, x, FROM_ZERO, HS_ALL_SHARES, masking);
}

void hs_b2a(hs_arith_poly *out, int32_t top, const hs_plane *x, unsigned bits, hs_masking *masking)
{
    hs_masks *const masks = &masking->masks;
    hs_sliced *const sum = &masking->number;
    for (unsigned i = 0; i < LAST_SHARE; i++) {
        hs_share_uniform(&out->share[i], masks);
    }
    a2b_span(sum, out, BELOW_ZERO, all_but_last, masking);
    add_to_masks(x, bits, HS_SLICED_BITS, masking);
    correct(sum, FROM_ZERO, HS_ALL_SHARES, masking);
    gather_last_share(HS_Q_BITS, masking);
    hs_unslice(&out->share[LAST_SHARE], sum->bit, LAST_SHARE, HS_SLICED_BITS, masks);
    hs_share_subtract_from(&out->share[LAST_SHARE], top, masks);
    hs_leave_domain();
}

void hs_a2b_small(hs_plane *out, const hs_small_poly *x, hs_masking *masking)
{
    HS_EACH_SHARE(i)
    {
        hs_slice_small(out, i, &x->share[i], &masking->masks);
    }
    merge_small(out, HS_ALL_SHARES, masking);
}

void hs_b2a_small(hs_small_poly *out, uint8_t top, const hs_plane *x, unsigned bits,
                  hs_masking *masking)
{
    hs_masks *const masks = &masking->masks;
    hs_plane *const sum = masking->number.bit;
    for (unsigned i = 0; i < LAST_SHARE; i++) {
        for (unsigned k = 0; k < HS_SMALL_BITS; k++) {
            hs_kernel_xor(sum[k].share[i], hs_masks_draw(masks, HS_PLANE_WORDS),
                          hs_plane_zeros.share[0], 1);
        }
        hs_unslice_small(&out->share[i], sum, i, masks);
        hs_leave_domain();
    }
    merge_small(sum, all_but_last, masking);
    add_to_masks(x, bits, HS_SMALL_BITS, masking);
    gather_last_share(HS_SMALL_BITS, masking);
    hs_unslice_small(&out->share[LAST_SHARE], sum, LAST_SHARE, masks);
    hs_small_subtract_from(&out->share[LAST_SHARE], top, hs_order(masks, HS_SMALL_WORDS));
    hs_leave_domain();
}
