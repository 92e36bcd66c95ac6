/* Verification's steps for builds that hold a row of A and the transform of z. */
#ifndef HS_SIGNER_VERIFY_STEPS_H
#define HS_SIGNER_VERIFY_STEPS_H

#include "core/public.h"
#include "core/sample.h"
#include "signer/message.h"
#include "signer/verify.h"

/* vector = NTT(z, -2^13 c), so that A z - c t1 2^13 is one product with (A, t1). False if z is too
 * large. */
static bool hs_load_response(hs_verify_workspace *work, const hs_signature *signature)
{
    hs_poly *const vector = work->vector;
    for (unsigned column = 0; column < HS_L; column++) {
        hs_unpack_z(&vector[column], signature->z[column]);
        if (!hs_z_is_in_range(&vector[column])) {
            return false;
        }
        hs_public_ntt(&vector[column]);
    }
    hs_poly *c = &vector[HS_L];
    hs_sample_in_ball(c, signature->commitment);
    hs_scale_challenge(c);
    hs_public_ntt(c);
    return true;
}

/* Leaves A z - c t1 2^13 in work->row[0] and w1 in work->w1. The rest of work->row is then free. */
HS_ALWAYS_INLINE void hs_recover_row(hs_verify_workspace *work, const hs_signature *signature,
                                     const uint8_t rho[HS_SEED_BYTES],
                                     const uint8_t packed_t1[HS_T1_BYTES], unsigned row)
{
    hs_poly *t1 = &work->row[HS_L];
    hs_poly *w = &work->row[0];
    hs_expand_a_row(work->row, rho, row);
    hs_unpack(t1, packed_t1, HS_T1_BITS);
    hs_public_ntt(t1);
    hs_public_row_product(w, work->row, work->vector);
    hs_public_inverse_ntt(w);
    hs_hints_apply_row(work->w1, &signature->hints, row, w);
    hs_commitment_add_row(&work->commitment_hash, work->w1);
}

HS_ALWAYS_INLINE hs_digests *hs_room_for_digests(hs_digests *on_stack,
                                                 hushsign_workspace *workspace)
{
    (void)workspace;
    return on_stack;
}

#endif
