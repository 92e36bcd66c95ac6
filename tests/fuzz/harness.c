#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/shake.h"

void __llvm_profile_reset_counters(void);

genuine_material genuine;
hushsign_workspace spare_workspace;
static hs_shake stream;

void fail(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "SUMMARY: %s:%d requires %s\n", file, line, condition);
    abort();
}

void restart_entropy(void)
{
    hs_shake_init(&stream, HS_SHAKE128_RATE);
    hs_shake_finish(&stream);
}

void draw_entropy(uint8_t *out, size_t bytes)
{
    hs_shake_squeeze(&stream, out, bytes);
}

static int fill(void *context, uint8_t *out, size_t bytes)
{
    (void)context;
    draw_entropy(out, bytes);
    return 0;
}

const hushsign_entropy repeatable_entropy = {.fill = fill};

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    restart_entropy();
    REQUIRE(hushsign_keygen(genuine.public_key, &genuine.key, NULL, &repeatable_entropy,
                            &spare_workspace) == HUSHSIGN_OK);
    REQUIRE(hushsign_sign(genuine.signature, &genuine.key, NULL, 0, NULL, 0, &repeatable_entropy,
                          &spare_workspace) == HUSHSIGN_OK);
    hushsign_key_join(genuine.secret_key, &genuine.key);
    __llvm_profile_reset_counters(); /* only what inputs reach counts as covered */
    return 0;
}

void apply_edits(const field *fields, size_t field_count, const uint8_t *data, size_t size)
{
    const edit *const edits = (const edit *)data;
    for (size_t i = 0; i < size / sizeof(edit); i++) {
        const field *const chosen = &fields[edits[i].field % field_count];
        chosen->start[index_of(&edits[i], chosen->bytes)] ^= edits[i].value;
    }
}

bool is_zero(const void *memory, size_t bytes)
{
    const uint8_t *const byte = memory;
    /* Every byte equals the next. */
    return bytes == 0 || (byte[0] == 0 && memcmp(byte, byte + 1, bytes - 1) == 0);
}

uint32_t get_packed(const uint8_t *packed, size_t index, unsigned bits)
{
    uint32_t value = 0;
    for (size_t k = 0, at = index * bits; k < bits; k++, at++) {
        value |= (uint32_t)(packed[at / 8] >> at % 8 & 1) << k;
    }
    return value;
}

void set_packed(uint8_t *packed, size_t index, unsigned bits, uint32_t value)
{
    const uint32_t difference = value ^ get_packed(packed, index, bits);
    for (size_t k = 0, at = index * bits; k < bits; k++, at++) {
        packed[at / 8] ^= (uint8_t)((difference >> k & 1) << at % 8);
    }
}
