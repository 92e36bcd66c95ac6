/* The plain profile's part of signing with MEMORY=small. */
#include "core/pack.h"
#include "core/rounding.h"
#include "core/wipe.h"
#include "signer/plain/common.h"

#define BLOCK_BYTES (HS_BLOCK * HS_Z_BITS / 8)
_Static_assert(BLOCK_BYTES + 4 <= HS_CHUNK_BYTES, "a word is read for each field of a block");

int hs_profile_load_key(hs_profile *profile, hushsign_key *key)
{
    hs_poly *const fields = &profile->slot.poly;
    int32_t margins = 0;
    profile->key = key;
    for (size_t index = 0; index < HS_L + HS_K; index++) {
        hs_unpack(fields, hs_plain_secret(key, index), HS_ETA_BITS);
#pragma GCC unroll 8
        for (size_t i = 0; i < HS_N; i++) {
            margins |= (2 * HS_ETA) - fields->coeff[i];
        }
    }
    return hs_plain_open_verdict(margins, HS_OPEN_KEY_VALID) ? HUSHSIGN_OK : HUSHSIGN_ERROR_KEY;
}

void hs_profile_sample_y(hs_profile *profile, unsigned column, uint16_t counter)
{
    profile->counters[column] = counter;
}

/* Column by column, so that each polynomial of y is derived and transformed once. */
void hs_tiny_multiply(hs_profile *profile, const hushsign_matrix *matrix)
{
    hs_slot *const slot = &profile->slot;
    /* At the end of the slot, the packed fields stay ahead of the coefficients that they become. */
    uint8_t *const packed = (uint8_t *)(slot + 1) - (size_t)HS_Z_BYTES;
    hs_wipe(profile->w, sizeof profile->w);
    for (size_t column = 0; column < HS_L; column++) {
        hs_plain_start_stream(profile, profile->counters[column]);
        hs_shake_squeeze(&profile->shake, packed, HS_Z_BYTES);
        hs_unpack_z(&slot->poly, packed);
        hs_ntt_to_narrow(&slot->narrow, slot);
        for (size_t row = 0; row < HS_K; row++) {
            if (matrix == NULL) {
                hs_add_sampled_product(&profile->w[row], slot, profile->key->rho, row, column);
            } else {
                const hs_poly *a = (const hs_poly *)matrix->coefficients + (row * HS_L) + column;
                hs_add_stored_product(&profile->w[row], a, &slot->narrow);
            }
        }
    }
}

/* w1 may be the start of the slot. */
void hs_profile_decompose(hs_profile *profile, unsigned row, uint8_t w1[HS_N])
{
    hs_poly *const w = &profile->slot.poly;
    hs_inverse_ntt_of_narrow(w, &profile->w[row]);
#pragma GCC unroll 4
    for (size_t i = 0; i < HS_N; i++) {
        const hs_parts parts = hs_decompose(hs_canonical(w->coeff[i]));
        const int32_t has_high_part = (int32_t)((uint32_t)-parts.high >> 31);
        hs_narrow_set(&profile->w[row], i, (2 * parts.low) + has_high_part);
        w1[i] = (uint8_t)parts.high;
    }
    hs_open_shares((uint32_t *)w1, (uint32_t *)w1, HS_N / 4, HS_OPEN_W1);
}

void hs_profile_set_challenge(hs_profile *profile, const hs_poly *c)
{
    hs_terms_of(&profile->challenge, c);
}

bool hs_profile_r0_passes(hs_profile *profile, unsigned row)
{
    hs_narrow_poly *const w = &profile->w[row];
    int32_t margins = 0;
    hs_extend_secret(&profile->slot, hs_plain_secret(profile->key, HS_L + row));
    for (size_t first = 0; first < HS_N; first += HS_BLOCK) {
        int16_t cs2[HS_BLOCK];
        hs_secret_product(cs2, &profile->challenge, &profile->slot, first);
#pragma GCC unroll 4
        for (size_t i = 0; i < HS_BLOCK; i++) {
            const int32_t kept = hs_narrow_get(w, first + i) - (2 * cs2[i]);
            hs_narrow_set(w, first + i, kept);
            margins |= hs_norm_margin(hs_tiny_low_part(kept), HS_GAMMA2 - HS_BETA);
        }
    }
    return hs_plain_open_verdict(margins, HS_OPEN_R0_VERDICT);
}

/* Turns a block of y into z where it lies packed, and returns the OR of its margins. A field that
 * overflows disturbs the next, but only after its own margin has come out negative. */
static __attribute__((noinline)) int32_t add_cs1(hs_profile *profile, size_t first)
{
    int16_t cs1[HS_BLOCK];
    int32_t margins = 0;
    hs_secret_product(cs1, &profile->challenge, &profile->slot, first);
#pragma GCC unroll 16
    for (size_t i = 0; i < HS_BLOCK; i++) {
        uint8_t *const bytes = &profile->slot.chunk[i * HS_Z_BITS / 8];
        const unsigned shift = i * HS_Z_BITS % 8;
        const uint32_t word = hs_load_word(bytes);
        const int32_t y = HS_GAMMA1 - (int32_t)(word >> shift & ((1U << HS_Z_BITS) - 1));
        margins |= hs_norm_margin(y + cs1[i], HS_GAMMA1 - HS_BETA);
        hs_store_word(bytes, word - ((uint32_t)cs1[i] << shift));
    }
    return margins;
}

HS_ALWAYS_INLINE void start_z(hs_profile *profile, unsigned column)
{
    hs_extend_secret(&profile->slot, hs_plain_secret(profile->key, column));
    hs_plain_start_stream(profile, profile->counters[column]);
}

HS_ALWAYS_INLINE int32_t next_block_of_z(hs_profile *profile, size_t first)
{
    hs_shake_squeeze(&profile->shake, profile->slot.chunk, BLOCK_BYTES);
    return add_cs1(profile, first);
}

bool hs_profile_z_passes(hs_profile *profile, unsigned column)
{
    int32_t margins = 0;
    start_z(profile, column);
    for (size_t first = 0; first < HS_N; first += HS_BLOCK) {
        margins |= next_block_of_z(profile, first);
    }
    return hs_plain_open_verdict(margins, HS_OPEN_Z_VERDICT);
}

/* Computes z again, so that a rejected one never reaches the caller's buffer. */
void hs_tiny_open_z(hs_profile *profile, unsigned column, uint8_t packed[HS_Z_BYTES])
{
    uint32_t *const block = (uint32_t *)profile->slot.chunk;
    start_z(profile, column);
    for (size_t first = 0; first < HS_N; first += HS_BLOCK, packed += BLOCK_BYTES) {
        (void)next_block_of_z(profile, first);
        hs_open_shares(block, block, BLOCK_BYTES / 4, HS_OPEN_Z);
        memcpy(packed, block, BLOCK_BYTES);
    }
}

/* r0 stays in w[row], since c t0 needs the slot. */
void hs_profile_open_r0(hs_profile *profile, unsigned row, hs_poly *r0)
{
    (void)r0;
    uint32_t *const words = (uint32_t *)profile->w[row].bytes;
    hs_open_shares(words, words, sizeof profile->w[row] / 4, HS_OPEN_R0);
}
