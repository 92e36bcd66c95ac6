/* ML-DSA.Sign (FIPS 204 algorithms 2 and 7): the one signing loop, for every profile. */
#include "signer/sign.h"

#include <string.h>

#include "core/public.h"
#include "core/sample.h"
#include "core/wipe.h"
#include "signer/nonce.h"

void hushsign_expand_matrix(hushsign_matrix *matrix, const uint8_t rho[HUSHSIGN_SEED_BYTES])
{
    memcpy(matrix->rho, rho, sizeof matrix->rho);
    for (unsigned row = 0; row < HS_K; row++) {
        hs_expand_a_row((hs_poly *)matrix->coefficients + (row * HS_L), rho, row);
    }
}

static const hs_poly *row_of_a(const hushsign_key *key, unsigned row, hs_sign_workspace *work)
{
    if (HUSHSIGN_SMALL_MEMORY && work->matrix == NULL) {
        hs_expand_a_row(work->a_row, key->rho, row);
        return work->a_row;
    }
    return (const hs_poly *)work->matrix->coefficients + (row * HS_L);
}

/* Nothing that follows from a failed draw of y may be opened. */
#define DRAW_FAILED(profile) (HUSHSIGN_NONCE_DIRECT && hs_profile_status(profile) != HUSHSIGN_OK)

/* Samples the spent columns of y, and derives the commitment and the challenge from w1. */
static void commit(hs_signature *signature, const hushsign_key *key,
                   const uint8_t mu[HUSHSIGN_MU_BYTES], unsigned attempt, unsigned spent,
                   hs_sign_workspace *work)
{
    hs_profile *profile = &work->secrets.profile;
    for (unsigned column = 0; column < (HS_RECYCLES ? spent : HS_L); column++) {
        hs_profile_sample_y(profile, column, hs_mask_counter(attempt, column));
    }
    if (DRAW_FAILED(profile)) {
        return;
    }
    hs_commitment_init(&work->commitment_hash, mu);
    for (unsigned row = 0; row < HS_K; row++) {
        hs_profile_multiply_row(profile, row, row_of_a(key, row, work));
        hs_profile_decompose(profile, row, work->w1[row]);
        hs_commitment_add_row(&work->commitment_hash, work->w1[row]);
    }
    hs_commitment_final(signature->commitment, &work->commitment_hash);
    hs_sample_in_ball(&work->challenge, signature->commitment);
    hs_profile_set_challenge(profile, &work->challenge);
}

/* The number of columns of y that the first failed check spends, or 0 if all pass. */
static unsigned check_norms(hs_profile *profile)
{
    for (unsigned column = 0; HS_Z_FIRST && column < HS_L; column++) {
        if (!hs_profile_z_passes(profile, column)) {
            return hs_spent_by_z(column);
        }
    }
    for (unsigned row = 0; row < HS_K; row++) {
        if (!hs_profile_r0_passes(profile, row)) {
            return hs_spent_by_r0();
        }
    }
    for (unsigned column = 0; !HS_Z_FIRST && column < HS_L; column++) {
        if (!hs_profile_z_passes(profile, column)) {
            return hs_spent_by_z(column);
        }
    }
    return 0;
}

/* Opens z and r0 and completes the signature. False if the hints reject the attempt. */
static bool respond(hs_signature *signature, const hushsign_key *key, hs_sign_workspace *work)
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

static int prepare(hushsign_key *key, const uint8_t mu[HUSHSIGN_MU_BYTES], const hushsign_seed *rnd,
                   const hushsign_entropy *entropy, hs_sign_workspace *work)
{
    hs_profile *profile = &work->secrets.profile;
    if (work->matrix != NULL && memcmp(work->matrix->rho, key->rho, sizeof key->rho) != 0) {
        return HUSHSIGN_ERROR_KEY;
    }
    if (HUSHSIGN_NONCE_DIRECT && (rnd != NULL || (entropy != NULL && entropy->fill != NULL))) {
        return HUSHSIGN_ERROR_NONCE;
    }
    int result = hs_profile_begin(profile, entropy);
    if (!HUSHSIGN_NONCE_DIRECT && result == HUSHSIGN_OK && rnd == NULL) {
        result = hs_profile_draw_seed(profile, &work->secrets.seed);
        rnd = &work->secrets.seed;
    }
    if (result == HUSHSIGN_OK) {
        if (!HUSHSIGN_NONCE_DIRECT) {
            hs_profile_derive_nonce_seed(profile, key, rnd, mu);
        }
        result = hs_profile_load_key(profile, key);
    }
    if (result == HUSHSIGN_OK) {
        if (!HUSHSIGN_SMALL_MEMORY && work->matrix == NULL) {
            hushsign_expand_matrix((hushsign_matrix *)work->own_matrix, key->rho);
            work->matrix = (const hushsign_matrix *)work->own_matrix;
        }
        result = hs_profile_status(profile);
    }
    return result;
}

int hs_sign(hs_signature *signature, hushsign_key *key, const uint8_t mu[HUSHSIGN_MU_BYTES],
            const hushsign_seed *rnd, const hushsign_entropy *entropy, hs_sign_workspace *work)
{
    hs_profile *profile = &work->secrets.profile;
    int result = prepare(key, mu, rnd, entropy, work);
    unsigned spent = HS_L;
    for (unsigned attempt = 0; result == HUSHSIGN_OK; attempt++) {
        if (attempt >= HS_MAX_ATTEMPTS) {
            return HUSHSIGN_ERROR_ATTEMPTS;
        }
        commit(signature, key, mu, attempt, spent, work);
        if (DRAW_FAILED(profile)) {
            return hs_profile_status(profile);
        }
        spent = check_norms(profile);
        if (spent == 0 && hs_profile_status(profile) == HUSHSIGN_OK &&
            respond(signature, key, work)) {
            result = hs_profile_status(profile);
            return result == HUSHSIGN_OK ? (int)attempt : result;
        }
        spent = spent == 0 ? HS_L : spent; /* an opened z gives away all of y */
        result = hs_profile_status(profile);
    }
    return result;
}
