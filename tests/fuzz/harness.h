/* What the C harnesses share. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include <stdbool.h>

#include "hushsign.h"

/* libFuzzer's entry points. harness.c defines the first, which fills `genuine`. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A broken promise ends the run, as a sanitizer's report does. */
#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __FILE__, __LINE__))
_Noreturn void fail(const char *condition, const char *file, int line);

/* A key pair, and its signature of the empty message. */
typedef struct {
    uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES];
    uint8_t secret_key[HUSHSIGN_SECRET_KEY_BYTES];
    uint8_t signature[HUSHSIGN_SIGNATURE_BYTES];
    hushsign_key key;
} genuine_material;
extern genuine_material genuine;
extern hushsign_workspace spare_workspace;

/* A stream that starts again for each input, so that a finding can be repeated. */
extern const hushsign_entropy repeatable_entropy;
void restart_entropy(void);
void draw_entropy(uint8_t *out, size_t bytes);

/* Random bytes are never a key or a signature, so inputs are lists of edits to genuine ones. */
typedef struct {
    uint8_t field, index[2], value;
} edit;

typedef struct {
    uint8_t *start;
    size_t bytes;
} field;

static inline size_t index_of(const edit *change, size_t count)
{
    return (change->index[0] | (size_t)change->index[1] << 8) % count;
}

/* Each whole edit in `data` XORs its value into one byte of one field. */
void apply_edits(const field *fields, size_t field_count, const uint8_t *data, size_t size);

bool is_zero(const void *memory, size_t bytes);

/* Number `index` in a string of `bits`-bit numbers, packed as in FIPS 204. */
uint32_t get_packed(const uint8_t *packed, size_t index, unsigned bits);
void set_packed(uint8_t *packed, size_t index, unsigned bits, uint32_t value);

#endif
