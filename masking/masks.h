/* The mask generator: ChaCha8, keyed from the entropy source for each operation.
 *
 * Masks are made a pool at a time, so no gadget waits on the RNG. Each pool has its own key, taken
 * from the pool before and never handed out, and one fresh word of entropy as its nonce. */
#ifndef HS_MASKING_MASKS_H
#define HS_MASKING_MASKS_H

#include <stddef.h>
#include <stdint.h>

#include "hushsign.h"

enum {
    HS_CHACHA_WORDS = 16,
    HS_CHACHA_KEY_WORDS = 8,
    /* 18 hold one column of chi at 8 shares. A larger pool wastes less on keys and leftovers. */
    HS_POOL_BLOCKS = HUSHSIGN_SMALL_MEMORY ? 18 : HUSHSIGN_SHARES == 2 ? 36 : 96,
    HS_MAX_DRAW = HS_POOL_BLOCKS * HS_CHACHA_WORDS - HS_CHACHA_KEY_WORDS,
};

typedef struct {
    uint32_t *next, *end;
    const hushsign_entropy *entropy;
    int status; /* the first entropy failure; the generator runs on from its key */
    uint32_t input[HS_CHACHA_WORDS];
    uint32_t pool[HS_POOL_BLOCKS * HS_CHACHA_WORDS]; /* the next key, then the masks */
} hs_masks;

/* Returns 0, or the entropy error, after which no mask may be drawn. */
int hs_masks_seed(hs_masks *masks, const hushsign_entropy *entropy);

/* Drops the unused masks and makes as many draws of `words` (at most HS_MAX_DRAW) as fit. */
void hs_masks_refill(hs_masks *masks, size_t words);

/* Overwrites the first `blocks` blocks of the pool. */
void hs_masks_generate(hs_masks *masks, size_t blocks);

/* `words` fresh masks, valid until the next draw. */
static inline uint32_t *hs_masks_draw(hs_masks *masks, size_t words)
{
    if ((size_t)(masks->end - masks->next) < words) {
        hs_masks_refill(masks, words);
    }
    uint32_t *const drawn = masks->next;
    masks->next += words;
    return drawn;
}

/* Writes `blocks` >= 1 ChaCha8 blocks, for counters from input[12] up. Only the key is added back
 * to a block: the other eight input words need not be secret, and adding them would hide nothing.
 */
void hs_chacha8(uint32_t *out, const uint32_t input[HS_CHACHA_WORDS], size_t blocks);

#endif
