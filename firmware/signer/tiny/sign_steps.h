/* The signing loop's steps on public data, for the plain profile with MEMORY=small. */
#ifndef HS_SIGNER_SIGN_STEPS_H
#define HS_SIGNER_SIGN_STEPS_H

#include "core/rounding.h"
#include "core/sample.h"
#include "core/wipe.h"
#include "signer/sign.h"

/* It absorbs only mu and w1, and borrows the room of z until the challenge is known. */
static inline hs_shake *hs_commitment_hash(hs_signature *signature, hs_sign_workspace *work)
{
    (void)work;
    uint8_t *const room = (uint8_t *)signature->z;
    return (hs_shake *)(room + (-(uintptr_t)room % _Alignof(hs_shake)));
}

static inline void hs_store_matrix(const hushsign_key *key, hs_sign_workspace *work)
{
    (void)key, (void)work;
}

static inline void hs_commit_row(hs_shake *hash, const hushsign_key *key, unsigned row,
                                 hs_sign_workspace *work)
{
    (void)key;
    hs_profile *const profile = &work->secrets.profile;
    uint8_t *const w1 = (uint8_t *)&profile->slot;
    if (row == 0) {
        hs_tiny_multiply(profile, work->matrix);
    }
    hs_profile_decompose(profile, row, w1);
    hs_commitment_add_row_in(hash, w1, &w1[HS_N]);
}

static inline const hs_poly *hs_sample_challenge(hs_signature *signature, hs_sign_workspace *work)
{
    hs_poly *const c = &work->secrets.profile.slot.poly;
    hs_sample_in_ball_with(c, signature->commitment, hs_commitment_hash(signature, work));
    return c;
}

/* hs_hints_append_row, a block of c t0 at a time. Its buffer must not join the loop's frame. */
static __attribute__((noinline)) bool hs_append_hints(hs_hints *hints, const hushsign_key *key,
                                                      size_t row, hs_sign_workspace *work)
{
    hs_profile *const profile = &work->secrets.profile;
    hs_hint_row made = hs_hint_row_begin(hints, row);
    hs_profile_open_r0(profile, row, NULL);
    hs_extend_t0(&profile->slot, &key->t0[row * HS_T0_BYTES]);
    for (size_t first = 0; first < HS_N; first += HS_BLOCK) {
        int32_t ct0[HS_BLOCK];
        hs_t0_product(ct0, &profile->challenge, &profile->slot, first);
        for (size_t i = 0; i < HS_BLOCK; i++) {
            const int32_t kept = hs_narrow_get(&profile->w[row], first + i);
            const uint8_t w1 = hs_tiny_has_high_part(kept);
            if (!hs_hint_row_add(&made, hints, first + i, hs_tiny_low_part(kept), ct0[i], &w1)) {
                return false;
            }
        }
    }
    return hs_hint_row_end(made, hints, row);
}

/* Opens z and r0 and completes the signature. False if the hints reject the attempt. */
static bool hs_respond(hs_signature *signature, const hushsign_key *key, hs_sign_workspace *work)
{
    for (unsigned column = 0; column < HS_L; column++) {
        hs_tiny_open_z(&work->secrets.profile, column, signature->z[column]);
    }
    hs_wipe(&signature->hints, sizeof signature->hints);
    for (size_t row = 0; row < HS_K; row++) {
        if (!hs_append_hints(&signature->hints, key, row, work)) {
            return false;
        }
    }
    return true;
}

#endif
