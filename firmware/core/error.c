#include "hushsign.h"

const char *hushsign_strerror(int result)
{
    switch (result) {
    case HUSHSIGN_OK:
        return "success";
    case HUSHSIGN_ERROR_SIGNATURE:
        return "invalid signature";
    case HUSHSIGN_ERROR_CONTEXT:
        return "context longer than 255 bytes";
    case HUSHSIGN_ERROR_ENTROPY:
        return "entropy source failed";
    case HUSHSIGN_ERROR_KEY:
        return "private key malformed or inconsistent";
    case HUSHSIGN_ERROR_ATTEMPTS:
        return "every signing attempt was rejected";
    case HUSHSIGN_ERROR_ARGUMENT:
        return "required pointer is NULL";
    case HUSHSIGN_ERROR_FAULT:
        return "fault or corrupt key detected";
    case HUSHSIGN_ERROR_DIGEST:
        return "unknown pre-hash function or wrong digest length";
    case HUSHSIGN_ERROR_NONCE:
        return "direct nonces take no rnd and no entropy callback";
    default:
        return "unknown error";
    }
}
