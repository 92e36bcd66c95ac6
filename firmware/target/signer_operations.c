/* Whole key generation and signing as operations, from shares that the host supplies. */
#include "target/operation.h"

typedef struct {
    hushsign_key key;
    uint8_t mu[HUSHSIGN_MU_BYTES];
    hushsign_seed rnd;
} sign_input;

static int run_sign(void *output, void *input, const hushsign_entropy *entropy, void *workspace)
{
    sign_input *in = input;
    board_trigger_high();
    int result = hushsign_sign_mu(output, &in->key, in->mu, &in->rnd, entropy, workspace);
    board_trigger_low();
    return result;
}
TARGET_OPERATION("sign", run_sign, sizeof(sign_input), HUSHSIGN_SIGNATURE_BYTES);

static int run_keygen(void *output, void *input, const hushsign_entropy *entropy, void *workspace)
{
    target_key_pair *pair = output;
    board_trigger_high();
    int result = hushsign_keygen(pair->public_key, &pair->key, input, entropy, workspace);
    board_trigger_low();
    return result;
}
TARGET_OPERATION("keygen", run_keygen, sizeof(hushsign_seed), sizeof(target_key_pair));
