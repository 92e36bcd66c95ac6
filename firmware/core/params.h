/* FIPS 204 parameters (tables 1 and 2) and the sizes that follow. Assembly may include this. */
#ifndef HS_CORE_PARAMS_H
#define HS_CORE_PARAMS_H

#include "hushsign_config.h"

#define HS_SHARES HUSHSIGN_SHARES

#define HS_N         256
#define HS_Q         8380417
#define HS_Q_BITS    23
#define HS_Q_INVERSE 58728449 /* q^-1 mod 2^32 */
#define HS_T0_BITS   13
#define HS_T1_BITS   (HS_Q_BITS - HS_T0_BITS)

#if HUSHSIGN_SET == 44
#define HS_K                4
#define HS_L                4
#define HS_ETA              2
#define HS_ETA_BITS         3
#define HS_TAU              39
#define HS_Z_BITS           18
#define HS_W1_VALUES        44
#define HS_W1_BITS          6
#define HS_OMEGA            80
#define HS_COMMITMENT_BYTES 32
#elif HUSHSIGN_SET == 65
#define HS_K                6
#define HS_L                5
#define HS_ETA              4
#define HS_ETA_BITS         4
#define HS_TAU              49
#define HS_Z_BITS           20
#define HS_W1_VALUES        16
#define HS_W1_BITS          4
#define HS_OMEGA            55
#define HS_COMMITMENT_BYTES 48
#elif HUSHSIGN_SET == 87
#define HS_K                8
#define HS_L                7
#define HS_ETA              2
#define HS_ETA_BITS         3
#define HS_TAU              60
#define HS_Z_BITS           20
#define HS_W1_VALUES        16
#define HS_W1_BITS          4
#define HS_OMEGA            75
#define HS_COMMITMENT_BYTES 64
#endif

#define HS_BETA   (HS_TAU * HS_ETA)
#define HS_GAMMA1 (1 << (HS_Z_BITS - 1))
#define HS_GAMMA2 ((HS_Q - 1) / (2 * HS_W1_VALUES))

#define HS_SEED_BYTES      32 /* xi, rho, K, rnd */
#define HS_LONG_SEED_BYTES 64 /* rho', rho'' */

/* One packed polynomial. */
#define HS_PACKED_BYTES(bits) (HS_N / 8 * (bits))
#define HS_ETA_BYTES          HS_PACKED_BYTES(HS_ETA_BITS)
#define HS_T0_BYTES           HS_PACKED_BYTES(HS_T0_BITS)
#define HS_T1_BYTES           HS_PACKED_BYTES(HS_T1_BITS)
#define HS_Z_BYTES            HS_PACKED_BYTES(HS_Z_BITS)
#define HS_W1_BYTES           HS_PACKED_BYTES(HS_W1_BITS)

/* Where a polynomial starts in one share of a hushsign_key, in bytes. K comes first. */
#define HS_KEY_S1_OFFSET(column) (HS_SEED_BYTES + HS_ETA_BYTES * (column))
#define HS_KEY_S2_OFFSET(row)    HS_KEY_S1_OFFSET(HS_L + (row))

#endif
