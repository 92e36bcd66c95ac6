#include "core/opening.h"

/* With one share there is nothing to combine. The call marks the value as public for the lab. */
void hs_open_shares(uint32_t *out, uint32_t *shares, size_t words, hs_reason reason)
{
    (void)reason;
    if (out != shares) {
#pragma GCC unroll 4
        for (size_t i = 0; i < words; i++) {
            out[i] = shares[i];
        }
    }
}
