/* The host's two-share permutation: plain cross products, which like the rest of the portable
 * kernels make no claim about leakage. It draws what the Cortex-M code does. */
#include "masking/keccak.h"

void hs_keccak_two_shares(hs_keccak_share *shares, hs_masks *masks)
{
    const uint32_t *const refresh = hs_masks_draw(masks, HS_STATE_WORDS + 1);
    for (size_t j = 0; j < 2 * HS_STATE_WORDS; j++) {
        shares[j % 2].state.word[j / 2] ^= refresh[j / 2];
    }
    for (size_t round = 0; round < HS_KECCAK_ROUNDS; round++) {
        hs_kernel_keccak_linear(shares, 2, (const uint32_t[2]){0});
        for (size_t j = 0; j < 2 * HS_STATE_WORDS; j++) {
            const size_t i = j % 2;
            const size_t at = j / 20 * HS_ROW_WORDS + j / 2 % 10;
            const uint32_t *const own = &shares[i].rows[at];
            const uint32_t u = i == 0 ? ~own[2] : own[2];
            shares[i].state.word[j / 2] = own[0] ^ (u & own[4]) ^ (u & shares[1 - i].rows[at + 4]);
        }
        shares->state.word[0] ^= hs_keccak_round_constants[2 * round];
        shares->state.word[1] ^= hs_keccak_round_constants[2 * round + 1];
    }
}
