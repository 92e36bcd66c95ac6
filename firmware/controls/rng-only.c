/* Lab build: every mask comes straight from the RNG, as in the published masked signers. */
#include "core/entropy.h"
#include "masking/masks.h"

void __wrap_hs_masks_generate(hs_masks *masks, size_t blocks)
{
    if (masks->status == HUSHSIGN_OK) {
        masks->status = hs_entropy_read(masks->entropy, masks->pool + HS_CHACHA_KEY_WORDS,
                                        blocks * HS_CHACHA_WORDS - HS_CHACHA_KEY_WORDS);
    }
}
