#ifndef HS_SIGNER_PLAIN_MULTIPLIER_STATE_H
#define HS_SIGNER_PLAIN_MULTIPLIER_STATE_H

#include "signer/plain/multiplier.h"
#include "signer/plain/sparse/sum.h"

/* Where zeros follow s, -s, s. They fill the last part if c has too few terms. */
#define HS_ZERO_RUN ((2 * HS_N) + HS_STRIDE)

struct hs_multiplier {
    uint32_t secrets[HS_SECRET_POLYS][HS_STRIDE]; /* byte j of word i is field i + j * HS_STRIDE */
    uint32_t extended[HS_ZERO_RUN + HS_STRIDE];   /* one of them, at every rotation */
    uint16_t starts[HS_PARTS * HS_PART_TERMS];    /* each term's first word there */
    int16_t steps[HS_PARTS][HS_PART_TERMS];
};

#endif
