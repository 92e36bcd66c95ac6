#include "masking/plane.h"

#include "masking/sharewise.h"

#define RENEWED_AT_ONCE 56 /* words: so few that little of a pool is dropped */

const hs_plane hs_plane_zeros = {{{0}}};
const hs_plane hs_plane_ones = {{{~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U}}};

/* Each gate takes one word of a plane's worth of masks, so that the masks of two pairs are as far
 * apart as in any other gate, and never follow each other out of the generator. */
void hs_plane_all(hs_plane *all, hs_plane *x, hs_masks *masks)
{
    uint32_t *const word = x->share[0];
    const uint32_t *mask = hs_draw_pair_masks(masks, HS_SHARES);
    for (unsigned g = 1; g < HS_PLANE_WORDS; g++) {
        hs_kernel_and_word(word, word + g, mask++, all->share[0], 16);
    }
    /* Each step ANDs word 0 with its own rotation, and leaves the next one in a spent word. */
    const uint32_t *rotated = all->share[0];
    mask = hs_draw_pair_masks(masks, HS_SHARES);
    for (unsigned rotation = 8, g = 1; rotation > 0; rotation /= 2, g++) {
        hs_kernel_and_word(word, rotated, mask++, word + g, rotation);
        rotated = word + g;
    }
    hs_plane_copy(all, &hs_plane_zeros);
    hs_kernel_and_word(word, rotated, mask, all->share[0], 0);
}

void hs_renew_words(uint32_t *shares, size_t stride, size_t words, hs_masks *masks)
{
    for (size_t done = 0; done < words; done += RENEWED_AT_ONCE) {
        const size_t count = words - done < RENEWED_AT_ONCE ? words - done : RENEWED_AT_ONCE;
        for (unsigned i = 1; i < HS_SHARES; i++) {
            const uint32_t *mask = hs_masks_draw(masks, count);
            hs_share_xor(shares + done, mask, count);
            hs_leave_domain();
            hs_share_xor(shares + i * stride + done, mask, count);
            hs_leave_domain();
        }
    }
}
