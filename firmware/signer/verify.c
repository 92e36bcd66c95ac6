/* ML-DSA.Verify (FIPS 204 algorithms 3 and 8), with one row of A in memory at a time. */
#include "signer/verify.h"

#include <string.h>

#include "core/public.h"
#include "core/rounding.h"
#include "core/sample.h"
#include "signer/message.h"

static bool z_is_in_range(const hs_poly *z)
{
    int32_t margins = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < HS_N; i++) {
        margins |= hs_norm_margin(z->coeff[i], HS_GAMMA1 - HS_BETA);
    }
    return margins >= 0;
}

/* vector = NTT(z, -2^13 c), so that A z - c t1 2^13 is one product with (A, t1). */
static bool load_response(hs_poly vector[HS_L + 1], const hs_signature *signature)
{
    for (unsigned column = 0; column < HS_L; column++) {
        hs_unpack_z(&vector[column], signature->z[column]);
        if (!z_is_in_range(&vector[column])) {
            return false;
        }
        hs_public_ntt(&vector[column]);
    }
    hs_poly *c = &vector[HS_L];
    hs_sample_in_ball(c, signature->commitment);
    for (unsigned i = 0; i < HS_N; i++) {
        c->coeff[i] *= -(1 << HS_T0_BITS);
    }
    hs_public_ntt(c);
    return true;
}

bool hs_verify_begin(hs_verify_workspace *work, const hs_signature *signature,
                     const uint8_t mu[HUSHSIGN_MU_BYTES])
{
    hs_commitment_init(&work->commitment_hash, mu);
    return hs_hints_are_canonical(&signature->hints) && load_response(work->vector, signature);
}

void hs_verify_row(hs_verify_workspace *work, const hs_signature *signature,
                   const uint8_t rho[HS_SEED_BYTES], const uint8_t packed_t1[HS_T1_BYTES],
                   unsigned row)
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

bool hs_verify_end(hs_verify_workspace *work, const hs_signature *signature)
{
    uint8_t commitment[HS_COMMITMENT_BYTES];
    hs_commitment_final(commitment, &work->commitment_hash);
    return memcmp(commitment, signature->commitment, sizeof commitment) == 0;
}

static bool is_valid(const hs_signature *signature, const hs_public_key *public_key,
                     const uint8_t mu[HUSHSIGN_MU_BYTES], hs_verify_workspace *work)
{
    if (!hs_verify_begin(work, signature, mu)) {
        return false;
    }
    for (unsigned row = 0; row < HS_K; row++) {
        hs_verify_row(work, signature, public_key->rho, public_key->t1[row], row);
    }
    return hs_verify_end(work, signature);
}

int hs_verify_mu(const uint8_t *signature, size_t signature_bytes,
                 const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES],
                 const uint8_t mu[HUSHSIGN_MU_BYTES], hushsign_workspace *workspace)
{
    if (signature == NULL || public_key == NULL || mu == NULL || workspace == NULL) {
        return HUSHSIGN_ERROR_ARGUMENT;
    }
    if (signature_bytes != HUSHSIGN_SIGNATURE_BYTES ||
        !is_valid((const hs_signature *)signature, (const hs_public_key *)public_key, mu,
                  (hs_verify_workspace *)workspace)) {
        return HUSHSIGN_ERROR_SIGNATURE;
    }
    return HUSHSIGN_OK;
}

int hs_verify_message(const uint8_t *signature, size_t signature_bytes,
                      const uint8_t public_key[HUSHSIGN_PUBLIC_KEY_BYTES], const uint8_t *message,
                      size_t message_bytes, const uint8_t *context, size_t context_bytes,
                      hushsign_workspace *workspace)
{
    if (public_key == NULL) {
        return HUSHSIGN_ERROR_ARGUMENT;
    }
    uint8_t tr[HUSHSIGN_TR_BYTES];
    uint8_t mu[HUSHSIGN_MU_BYTES];
    hushsign_hash_public_key(tr, public_key);
    int result = hs_hash_message(mu, tr, message, message_bytes, context, context_bytes);
    if (result != HUSHSIGN_OK) {
        return result;
    }
    return hs_verify_mu(signature, signature_bytes, public_key, mu, workspace);
}
