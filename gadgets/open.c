/* Alone in its file, so that it stays a call: the lab watches and pins openings here. */
#include "core/opening.h"
#include "core/params.h"

void hs_open_shares(uint32_t *out, uint32_t *shares, size_t words, hs_reason reason)
{
    (void)reason;
#pragma GCC unroll 8
    for (size_t g = 0; g < words; g++) {
        uint32_t value = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < HS_SHARES; i++) {
            value ^= shares[i * words + g];
        }
        out[g] = value;
    }
}
