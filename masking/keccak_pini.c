/* The permutation for any number of shares: linear layers share by share, chi from PINI ANDs. */
#include "masking/keccak.h"
#include "masking/sharewise.h"

void hs_keccak_pini(hs_keccak_share *shares, hs_masks *masks)
{

    for (size_t round = 0; round < HS_KECCAK_ROUNDS; round++) {
        HS_EACH_SHARE(i)
        {
            hs_keccak_share_linear(&shares[i]);
        }
        for (size_t x = 0; x < 5; x++) {
            hs_kernel_chi(shares->state.word + 2 * x,
                          hs_masks_draw(masks, (size_t)HS_COLUMN_WORDS * HS_SHARE_PAIRS));
        }
        /* No clearing: the next linear layer starts in this domain. */
        hs_share_xor(shares->state.word, hs_keccak_round_constants + 2 * round, 2);
    }
    hs_leave_domain();
}
