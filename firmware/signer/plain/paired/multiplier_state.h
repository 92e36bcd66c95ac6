#ifndef HS_SIGNER_PLAIN_MULTIPLIER_STATE_H
#define HS_SIGNER_PLAIN_MULTIPLIER_STATE_H

#include "signer/plain/multiplier.h"

struct hs_multiplier {
    hs_poly pairs[(HS_SECRET_POLYS + 1) / 2]; /* the NTT of two polynomials in each */
    hs_poly challenge;                        /* its NTT */
};

#endif
