/* Signs many messages with the plain profile, and writes for each its counts and its packed z.
 *
 *   trials SIGNATURES [reuse-checked]
 *
 * The second argument is the control: it also keeps columns of y that have passed their check. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "signer/sign.h"

enum {
    SIGNATURES_PER_KEY = 100
};

static struct {
    uint32_t attempts, columns, permutations;
} counts;
static bool reuse_checked;
static unsigned failed_column;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void __real_hs_profile_sample_y(hs_profile *profile, unsigned column, uint16_t counter);
void __real_hs_profile_set_challenge(hs_profile *profile, const hs_poly *c);
bool __real_hs_profile_z_passes(hs_profile *profile, unsigned column);
void __real_hs_keccak_permute(hs_keccak_state *state);

void __wrap_hs_profile_sample_y(hs_profile *profile, unsigned column, uint16_t counter)
{
    static uint16_t counters[HS_L];
    if (!reuse_checked || counts.attempts == 0 || column == 0 || column == failed_column) {
        counters[column] = counter;
    }
    counts.columns++;
    __real_hs_profile_sample_y(profile, column, counters[column]);
}

void __wrap_hs_profile_set_challenge(hs_profile *profile, const hs_poly *c)
{
    counts.attempts++;
    failed_column = 0;
    __real_hs_profile_set_challenge(profile, c);
}

bool __wrap_hs_profile_z_passes(hs_profile *profile, unsigned column)
{
    const bool passes = __real_hs_profile_z_passes(profile, column);
    failed_column = passes ? failed_column : column;
    return passes;
}

void __wrap_hs_keccak_permute(hs_keccak_state *state)
{
    counts.permutations++;
    __real_hs_keccak_permute(state);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int main(int argc, char **argv)
{
    static hushsign_workspace workspace;
    static hushsign_key key;
    static hushsign_matrix matrix;
    static hs_signature signature;
    uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES];
    const uint8_t mu[HUSHSIGN_MU_BYTES] = {0};
    const unsigned long signatures = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    reuse_checked = argc > 2 && strcmp(argv[2], "reuse-checked") == 0;
    for (uint32_t n = 0; n < signatures; n++) {
        const hushsign_seed seed = {{{n}}}; /* xi for a new key, and rnd */
        if (n % SIGNATURES_PER_KEY == 0) {
            if (hushsign_keygen(public_key, &key, &seed, NULL, &workspace) != HUSHSIGN_OK) {
                return EXIT_FAILURE;
            }
            hushsign_expand_matrix(&matrix, key.rho);
        }
        memset(&counts, 0, sizeof counts);
        if (hushsign_sign_mu_expanded((uint8_t *)&signature, &key, &matrix, mu, &seed, NULL,
                                      &workspace) != HUSHSIGN_OK ||
            fwrite(&counts, sizeof counts, 1, stdout) != 1 ||
            fwrite(signature.z, sizeof signature.z, 1, stdout) != 1) {
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
