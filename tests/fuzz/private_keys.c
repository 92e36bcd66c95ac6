/* Edited private keys, on each of their ways into the library. The first byte of an input picks
 * the way. */
#include <string.h>

#include "api.h"
#include "core/params.h"
#include "tests/fuzz/harness.h"

enum {
    SPLIT,
    IMPORT,
    PQM4,
    WAYS
};

/* FIPS 204 algorithm 24. */
typedef struct {
    uint8_t rho[HS_SEED_BYTES];
    uint8_t k[HS_SEED_BYTES];
    uint8_t tr[HUSHSIGN_TR_BYTES];
    uint8_t s1_s2[(HS_L + HS_K) * HS_ETA_BYTES];
    uint8_t t0[HUSHSIGN_T0_BYTES];
} encoded_key;

static encoded_key encoded;
static hushsign_key key;
static uint8_t signature[HUSHSIGN_SIGNATURE_BYTES];

int randombytes(uint8_t *out, size_t bytes)
{
    draw_entropy(out, bytes);
    return 0;
}

static bool secrets_are_in_range(void)
{
    for (size_t i = 0; i < (HS_L + HS_K) * HS_N; i++) {
        if (get_packed(encoded.s1_s2, i, HS_ETA_BITS) > 2 * HS_ETA) {
            return false;
        }
    }
    return true;
}

/* K is the one field that nothing else depends on. */
static bool is_consistent(void)
{
    encoded_key original;
    memcpy(&original, genuine.secret_key, sizeof original);
    memcpy(original.k, encoded.k, sizeof original.k);
    return memcmp(&original, &encoded, sizeof original) == 0;
}

/* Shares the key as a host does, without the library. */
static int import(void)
{
    memset(&key, 0, sizeof key);
    memcpy(key.rho, encoded.rho, sizeof key.rho);
    memcpy(key.tr, encoded.tr, sizeof key.tr);
    memcpy(key.t0, encoded.t0, sizeof key.t0);
    memcpy(key.share[0], encoded.k, sizeof encoded.k);
    memcpy((uint8_t *)key.share[0] + sizeof encoded.k, encoded.s1_s2, sizeof encoded.s1_s2);
    for (size_t share = 1; share < HUSHSIGN_SHARES; share++) {
        draw_entropy((uint8_t *)key.share[share], sizeof key.share[share]);
        for (size_t i = 0; i < HUSHSIGN_SECRET_WORDS; i++) {
            key.share[0][i] ^= key.share[share][i];
        }
    }
    return hushsign_key_import(&key, &repeatable_entropy, &spare_workspace);
}

static int split(void)
{
    const int result =
        hushsign_key_split(&key, (const uint8_t *)&encoded, &repeatable_entropy, &spare_workspace);
    REQUIRE(result == HUSHSIGN_OK || is_zero(&key, sizeof key));
    return result;
}

static int load_and_sign(int (*load)(void))
{
    int result = load();
    if (result == HUSHSIGN_OK) {
        result =
            hushsign_sign(signature, &key, NULL, 0, NULL, 0, &repeatable_entropy, &spare_workspace);
        REQUIRE(result == HUSHSIGN_OK || is_zero(signature, sizeof signature));
        uint8_t joined[sizeof encoded];
        hushsign_key_join(joined, &key);
        REQUIRE(memcmp(joined, &encoded, sizeof joined) == 0);
    }
    return result;
}

static int sign_through_pqm4(void)
{
    size_t length = 1;
    const int result =
        crypto_sign_signature_ctx(signature, &length, NULL, 0, NULL, 0, (const uint8_t *)&encoded);
    REQUIRE(length == (result == HUSHSIGN_OK ? sizeof signature : 0));
    REQUIRE(result == HUSHSIGN_OK || is_zero(signature, sizeof signature));
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) {
        return 0;
    }
    const field fields[] = {
        {encoded.s1_s2, sizeof encoded.s1_s2}, {encoded.t0, sizeof encoded.t0},
        {encoded.rho, sizeof encoded.rho},     {encoded.k, sizeof encoded.k},
        {encoded.tr, sizeof encoded.tr},
    };
    memcpy(&encoded, genuine.secret_key, sizeof encoded);
    apply_edits(fields, COUNT(fields), data + 1, size - 1);
    restart_entropy();

    const unsigned way = data[0] % WAYS;
    const int result =
        way == PQM4 ? sign_through_pqm4() : load_and_sign(way == SPLIT ? split : import);
    const bool checks_consistency = strcmp(HUSHSIGN_PROFILE, "hardened") == 0;
    const bool is_usable = checks_consistency ? is_consistent() : secrets_are_in_range();
    REQUIRE(result == (is_usable ? HUSHSIGN_OK : HUSHSIGN_ERROR_KEY));
    if (is_consistent()) {
        REQUIRE(crypto_sign_verify_ctx(signature, sizeof signature, NULL, 0, NULL, 0,
                                       genuine.public_key) == HUSHSIGN_OK);
    }
    return 0;
}
