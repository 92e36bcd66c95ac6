#include <string.h>

#include "core/entropy.h"
#include "masking/masks.h"

enum {
    KEY_AT = 4,
    COUNTER_AT = 12,
    NONCE_AT = 15
};

void hs_masks_generate(hs_masks *masks, size_t blocks)
{
    static const uint32_t chacha_constants[KEY_AT] = {0x61707865, 0x3320646e, 0x79622d32,
                                                      0x6b206574};
    memcpy(masks->input, chacha_constants, sizeof chacha_constants);
    memcpy(masks->input + KEY_AT, masks->pool, HS_CHACHA_KEY_WORDS * sizeof(uint32_t));
    memset(masks->input + COUNTER_AT, 0, (HS_CHACHA_WORDS - COUNTER_AT) * sizeof(uint32_t));
    if (masks->status == 0) {
        masks->status = hs_entropy_read(masks->entropy, masks->input + NONCE_AT, 1);
    }
    hs_chacha8(masks->pool, masks->input, blocks);
}
