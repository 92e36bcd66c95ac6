/* Verification's steps for the plain profile with MEMORY=small: z and c are transformed again for
 * each row, and A is never stored. */
#ifndef HS_SIGNER_VERIFY_STEPS_H
#define HS_SIGNER_VERIFY_STEPS_H

#include "core/sample.h"
#include "signer/verify.h"

/* False if z is too large. */
static bool hs_load_response(hs_verify_workspace *work, const hs_signature *signature)
{
    for (unsigned column = 0; column < HS_L; column++) {
        hs_unpack_z(&work->slot.poly, signature->z[column]);
        if (!hs_z_is_in_range(&work->slot.poly)) {
            return false;
        }
    }
    return true;
}

HS_ALWAYS_INLINE void hs_recover_row(hs_verify_workspace *work, const hs_signature *signature,
                                     const uint8_t rho[HS_SEED_BYTES],
                                     const uint8_t packed_t1[HS_T1_BYTES], unsigned row)
{
    hs_slot *const slot = &work->slot;
    hs_sample_in_ball_with(&slot->poly, signature->commitment, &work->challenge_hash);
    hs_scale_challenge(&slot->poly);
    hs_ntt_to_narrow(&work->sum, slot);
    hs_unpack(&slot->poly, packed_t1, HS_T1_BITS);
    hs_ntt_to_narrow(&slot->narrow, slot);
    hs_multiply_narrow(&work->sum, &slot->narrow);
    for (unsigned column = 0; column < HS_L; column++) {
        hs_unpack_z(&slot->poly, signature->z[column]);
        hs_ntt_to_narrow(&slot->narrow, slot);
        hs_add_sampled_product(&work->sum, slot, rho, row, column);
    }
    hs_inverse_ntt_of_narrow(&slot->poly, &work->sum);
    hs_hints_apply_row(work->w1, &signature->hints, row, &slot->poly);
    hs_commitment_add_row_in(&work->commitment_hash, work->w1, work->packed_w1);
}

HS_ALWAYS_INLINE hs_digests *hs_room_for_digests(hs_digests *on_stack,
                                                 hushsign_workspace *workspace)
{
    (void)on_stack;
    return &((hs_verify_workspace *)workspace)->digests;
}

#endif
