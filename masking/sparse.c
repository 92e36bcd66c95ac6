#include "masking/sparse.h"

void hs_sparse_from_poly(hs_sparse *sparse, const hs_poly *c)
{
    unsigned terms = 0;
    for (unsigned k = 0; k < HS_N; k++) {
        if (c->coeff[k] != 0) {
            /* X^k s starts k before the second s, and -X^k s starts k before -s. */
            const unsigned start = ((c->coeff[k] > 0 ? 2 * HS_N : HS_N) - k) % (2 * HS_N);
            const unsigned row = start % HS_SMALL_PER_WORD;
            sparse->offset[terms++] = 4 * (row * 3 * HS_SMALL_WORDS + start / HS_SMALL_PER_WORD);
        }
    }
}

void hs_renew_small(hs_small_poly *x, hs_masks *masks)
{
    enum {
        CHUNK = 64
    };
    for (unsigned done = 0; done < HS_SMALL_WORDS; done += CHUNK) {
        for (unsigned i = 1; i < HS_SHARES; i++) {
            const uint32_t *mask = hs_masks_draw(masks, CHUNK);
            hs_small_subtract(x->share[0].word + done, mask, CHUNK);
            hs_leave_domain();
            hs_small_add(x->share[i].word + done, mask, CHUNK);
            hs_leave_domain();
        }
    }
}
