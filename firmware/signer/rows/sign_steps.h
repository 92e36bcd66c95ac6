/* The signing loop's steps on public data, for builds that hold a row of A or all of it. Make picks
 * this folder or tiny/. */
#ifndef HS_SIGNER_SIGN_STEPS_H
#define HS_SIGNER_SIGN_STEPS_H

#include "core/bytes.h"
#include "core/public.h"
#include "core/sample.h"
#include "core/wipe.h"
#include "signer/sign.h"

HS_ALWAYS_INLINE hs_shake *hs_commitment_hash(hs_signature *signature, hs_sign_workspace *work)
{
    (void)signature;
    return &work->commitment_hash;
}

/* Expands A once, if the workspace has room for it and the caller gave none. */
HS_ALWAYS_INLINE void hs_store_matrix(const hushsign_key *key, hs_sign_workspace *work)
{
    if (!HUSHSIGN_SMALL_MEMORY && work->matrix == NULL) {
        hushsign_expand_matrix((hushsign_matrix *)work->own_matrix, key->rho);
        work->matrix = (const hushsign_matrix *)work->own_matrix;
    }
}

static const hs_poly *hs_row_of_a(const hushsign_key *key, unsigned row, hs_sign_workspace *work)
{
    if (HUSHSIGN_SMALL_MEMORY && work->matrix == NULL) {
        hs_expand_a_row(work->a_row, key->rho, row);
        return work->a_row;
    }
    return (const hs_poly *)work->matrix->coefficients + (row * HS_L);
}

/* Computes a row of w, and hashes its high part. */
HS_ALWAYS_INLINE void hs_commit_row(hs_shake *hash, const hushsign_key *key, unsigned row,
                                    hs_sign_workspace *work)
{
    hs_profile *profile = &work->secrets.profile;
    hs_profile_multiply_row(profile, row, hs_row_of_a(key, row, work));
    hs_profile_decompose(profile, row, work->w1[row]);
    hs_commitment_add_row(hash, work->w1[row]);
}

HS_ALWAYS_INLINE const hs_poly *hs_sample_challenge(hs_signature *signature,
                                                    hs_sign_workspace *work)
{
    hs_sample_in_ball(&work->challenge, signature->commitment);
    return &work->challenge;
}

/* Opens z and r0 and completes the signature. False if the hints reject the attempt. */
static bool hs_respond(hs_signature *signature, const hushsign_key *key, hs_sign_workspace *work)
{
    hs_profile *profile = &work->secrets.profile;
    for (unsigned column = 0; column < HS_L; column++) {
        hs_profile_open_z(profile, column, &work->opened);
        hs_pack_z(signature->z[column], &work->opened);
    }
    hs_public_ntt(&work->challenge);
    hs_wipe(&signature->hints, sizeof signature->hints);
    for (size_t row = 0; row < HS_K; row++) {
        hs_unpack_t0(&work->ct0, &key->t0[row * HS_T0_BYTES]);
        hs_public_ntt(&work->ct0);
        hs_pointwise_product(&work->ct0, &work->ct0, &work->challenge);
        hs_public_inverse_ntt(&work->ct0);
        hs_profile_open_r0(profile, row, &work->opened);
        if (!hs_hints_append_row(&signature->hints, row, &work->opened, &work->ct0,
                                 work->w1[row])) {
            return false;
        }
    }
    return true;
}

#endif
