/* The plain profile's part of key generation. */
#include "signer/plain/common.h"

void hs_profile_sample_s1(hs_profile *profile, hushsign_key *key, unsigned column)
{
    hs_poly *s1 = &profile->transformed[column];
    hs_plain_sample_secret(profile, key, column, s1);
    hs_plain_fields_to_coefficients(s1);
    hs_ntt(s1);
}

void hs_profile_open_t(hs_profile *profile, hushsign_key *key, unsigned row,
                       const hs_poly a_row[HS_L], hs_poly *t)
{
    hs_plain_sample_secret(profile, key, HS_L + row, &profile->scratch);
    hs_row_product(t, a_row, profile->transformed);
    hs_inverse_ntt(t);
    hs_plain_open_t(t, &profile->scratch);
}
