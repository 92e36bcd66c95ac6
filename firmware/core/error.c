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
        return "private key out of range";
    case HUSHSIGN_ERROR_ATTEMPTS:
        return "every signing attempt was rejected";
    case HUSHSIGN_ERROR_ARGUMENT:
        return "required pointer is NULL";
    default:
        return "unknown error";
    }
}
