#include "masking/keccak.h"

/* `masks` holds one word for each of the state, and one that starts the spare lane. */
void hs_toffoli_keccak(hs_keccak_share shares[2], const uint32_t masks[HS_STATE_WORDS + 1]);

void hs_keccak_two_shares(hs_keccak_share *shares, hs_masks *masks)
{
    hs_toffoli_keccak(shares, hs_masks_draw(masks, HS_STATE_WORDS + 1));
}
