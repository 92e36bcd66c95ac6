#include "core/entropy.h"

#include "core/wipe.h"

__attribute__((noinline)) int hs_entropy_wait(const hushsign_entropy *entropy)
{
    for (uint32_t polls = 0; polls < HS_ENTROPY_MAX_POLLS; polls++) {
        uint32_t status = *entropy->status;
        if (status & entropy->error_mask) {
            break;
        }
        if (status & entropy->ready_mask) {
            return HUSHSIGN_OK;
        }
    }
    return HUSHSIGN_ERROR_ENTROPY;
}

static int read_source(const hushsign_entropy *entropy, uint32_t *out, size_t words)
{
    if (entropy == NULL) {
        return HUSHSIGN_ERROR_ENTROPY;
    }
    if (entropy->fill != NULL) {
        return entropy->fill(entropy->context, (uint8_t *)out, words * sizeof *out);
    }
    if (entropy->status == NULL || entropy->data == NULL) {
        return HUSHSIGN_ERROR_ENTROPY;
    }
    for (size_t i = 0; i < words; i++) {
        if (hs_entropy_wait(entropy) != HUSHSIGN_OK) {
            return HUSHSIGN_ERROR_ENTROPY;
        }
        out[i] = *entropy->data;
    }
    return HUSHSIGN_OK;
}

int hs_entropy_read(const hushsign_entropy *entropy, uint32_t *out, size_t words)
{
    if (read_source(entropy, out, words) != 0) {
        hs_wipe(out, words * sizeof *out);
        return HUSHSIGN_ERROR_ENTROPY;
    }
    return HUSHSIGN_OK;
}
