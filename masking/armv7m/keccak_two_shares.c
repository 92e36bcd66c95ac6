#include "masking/keccak.h"

_Static_assert(HS_SHARES == 2, "the Toffoli argument holds for two shares only");

/* `masks` holds one word for each of the state, and one that starts the spare lane. */
void hs_toffoli_keccak(hs_keccak_share shares[2], const uint32_t masks[HS_STATE_WORDS + 1]);

void hs_masked_keccak_permute(hs_masked_keccak *keccak, hs_masks *masks)
{
    hs_toffoli_keccak(keccak->share, hs_masks_draw(masks, HS_STATE_WORDS + 1));
}
