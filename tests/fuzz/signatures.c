/* Verification of edited signatures and public keys. The first byte of an input picks the check. */
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/harness.h"
#include "tests/fuzz/reference.h"

enum {
    GENUINE,
    ANY_LENGTH,
    ANY_HINTS,
    EXTREME_Z,
    CHECKS
};

/* Each buffer has its exact size, so that ASan sees one byte too many. */
static hushsign_verify_workspace workspace;
static hs_public_key public_key;
static hs_signature signature;

static int verdict_for(bool is_valid)
{
    return is_valid ? HUSHSIGN_OK : HUSHSIGN_ERROR_SIGNATURE;
}

static int verify(const void *bytes, size_t length)
{
    return hushsign_verify(bytes, length, (const uint8_t *)&public_key, NULL, 0, NULL, 0,
                           hushsign_only_to_verify(&workspace));
}

static void accept_only_the_genuine(const uint8_t *data, size_t size)
{
    const field fields[] = {
        {public_key.rho, sizeof public_key.rho},
        {(uint8_t *)public_key.t1, sizeof public_key.t1},
        {signature.commitment, sizeof signature.commitment},
        {(uint8_t *)signature.z, sizeof signature.z},
        {signature.hints.position, sizeof signature.hints.position},
        {signature.hints.row_end, sizeof signature.hints.row_end},
    };
    apply_edits(fields, COUNT(fields), data, size);
    const bool is_genuine = memcmp(&public_key, genuine.public_key, sizeof public_key) == 0 &&
                            memcmp(&signature, genuine.signature, sizeof signature) == 0;
    REQUIRE(verify(&signature, sizeof signature) == verdict_for(is_genuine));
}

/* Each byte of the input moves the length, by -128 to 127. */
static void accept_only_one_length(const uint8_t *data, size_t size)
{
    long wanted = sizeof signature;
    for (size_t i = 0; i < size; i++) {
        wanted += (int8_t)data[i];
    }
    const size_t length = wanted > 0 ? (size_t)wanted : 0;
    uint8_t *const resized = calloc(length, 1);
    REQUIRE(resized != NULL);
    memcpy(resized, &signature, length < sizeof signature ? length : sizeof signature);
    REQUIRE(verify(resized, length) == verdict_for(length == sizeof signature));
    free(resized);
}

/* Gives the signature a commitment that fits, so that only its encoding can be refused. */
static void agree_with_the_standard(void)
{
    static const uint8_t mu[HUSHSIGN_MU_BYTES];
    bool h[HS_K][HS_N];
    const bool is_valid = reference_unpack_hints(h, (const uint8_t *)&signature.hints) &&
                          reference_z_is_short(&signature);
    memset(&public_key, 0, sizeof public_key);
    reference_commit(&signature, h, mu);
    REQUIRE(hushsign_verify_mu((const uint8_t *)&signature, sizeof signature,
                               (const uint8_t *)&public_key, mu,
                               hushsign_only_to_verify(&workspace)) == verdict_for(is_valid));
}

/* The input is the count of each row, then the positions. */
static void replace_hints(const uint8_t *data, size_t size)
{
    uint8_t given[HS_K + HS_OMEGA] = {0};
    memcpy(given, data, size < sizeof given ? size : sizeof given);
    uint8_t end = 0;
    for (unsigned row = 0; row < HS_K; row++) {
        end += given[row];
        signature.hints.row_end[row] = end;
    }
    memcpy(signature.hints.position, &given[HS_K], HS_OMEGA);
}

/* Each edit puts a coefficient within 8 of the bound, on the side that its field picks. */
static void push_z_to_its_bound(const uint8_t *data, size_t size)
{
    const edit *const edits = (const edit *)data;
    for (size_t i = 0; i < size / sizeof(edit); i++) {
        const int32_t magnitude = HS_GAMMA1 - HS_BETA - 8 + edits[i].value % 16;
        const int32_t z = edits[i].field % 2 ? -magnitude : magnitude;
        set_packed((uint8_t *)signature.z, index_of(&edits[i], HS_L * HS_N), HS_Z_BITS,
                   (uint32_t)(HS_GAMMA1 - z));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) {
        return 0;
    }
    memcpy(&public_key, genuine.public_key, sizeof public_key);
    memcpy(&signature, genuine.signature, sizeof signature);
    switch (data[0] % CHECKS) {
    case GENUINE:
        accept_only_the_genuine(data + 1, size - 1);
        break;
    case ANY_LENGTH:
        accept_only_one_length(data + 1, size - 1);
        break;
    case ANY_HINTS:
        replace_hints(data + 1, size - 1);
        agree_with_the_standard();
        break;
    default:
        push_z_to_its_bound(data + 1, size - 1);
        agree_with_the_standard();
    }
    return 0;
}
