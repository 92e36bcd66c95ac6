/* The plain profile's part of key generation with MEMORY=small. */
#include "core/pack.h"
#include "core/wipe.h"
#include "signer/plain/common.h"

void hs_profile_sample_s1(hs_profile *profile, hushsign_key *key, unsigned column)
{
    hs_plain_sample_secret(profile, key, column, &profile->scratch);
}

/* Samples the row of A itself, and transforms s1 again for each row. t may be the slot. */
void hs_profile_open_t(hs_profile *profile, hushsign_key *key, unsigned row,
                       const hs_poly a_row[HS_L], hs_poly *t)
{
    (void)a_row;
    hs_slot *const slot = &profile->slot;
    hs_plain_sample_secret(profile, key, HS_L + row, &profile->scratch);
    hs_wipe(&profile->sum, sizeof profile->sum);
    for (unsigned column = 0; column < HS_L; column++) {
        hs_unpack(&slot->poly, hs_plain_secret(key, column), HS_ETA_BITS);
        hs_plain_fields_to_coefficients(&slot->poly);
        hs_ntt_to_narrow(&slot->narrow, slot);
        hs_add_sampled_product(&profile->sum, slot, key->rho, row, column);
    }
    hs_inverse_ntt_of_narrow(t, &profile->sum);
    hs_plain_open_t(t, &profile->scratch);
}
