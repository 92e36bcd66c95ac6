#include "masking/masks.h"

#include "core/entropy.h"
#include "masking/shares.h"

int hs_masks_seed(hs_masks *masks, const hushsign_entropy *entropy)
{
    masks->entropy = entropy;
    masks->next = masks->end = masks->pool;
    masks->status = hs_entropy_read(entropy, masks->pool, HS_CHACHA_KEY_WORDS);
    hs_leave_domain();
    return masks->status;
}

void hs_masks_refill(hs_masks *masks, size_t words)
{
    const size_t usable = HS_MAX_DRAW - HS_MAX_DRAW % words;
    const size_t blocks = (HS_CHACHA_KEY_WORDS + usable + HS_CHACHA_WORDS - 1) / HS_CHACHA_WORDS;
    hs_masks_generate(masks, blocks);
    hs_leave_domain();
    masks->next = masks->pool + HS_CHACHA_KEY_WORDS;
    masks->end = masks->pool + blocks * HS_CHACHA_WORDS;
}
