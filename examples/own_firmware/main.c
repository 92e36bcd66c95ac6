/* Generates a masked key, signs a message and verifies the signature. */
#include "hushsign.h"

static const hushsign_entropy rng = {
    .status = (const volatile uint32_t *)0x50060804, /* the STM32F4's RNG_SR */
    .data = (const volatile uint32_t *)0x50060808,   /* RNG_DR */
    .ready_mask = 0x01,                              /* DRDY */
    .error_mask = 0x66,                              /* CECS, SECS, CEIS, SEIS */
};

static const uint8_t message[] = "firmware 1.2";
static hushsign_workspace workspace;
static hushsign_key key;
static uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES];
static uint8_t signature[HUSHSIGN_SIGNATURE_BYTES];

int main(void)
{
    int result = hushsign_keygen(public_key, &key, NULL, &rng, &workspace);
    if (result != HUSHSIGN_OK) {
        return result;
    }
    result = hushsign_sign(signature, &key, message, sizeof message, NULL, 0, &rng, &workspace);
    if (result != HUSHSIGN_OK) {
        return result;
    }
    return hushsign_verify(signature, sizeof signature, public_key, message, sizeof message, NULL,
                           0, &workspace);
}
