#include "tests/fuzz/reference.h"

#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/harness.h"

enum {
    ZETA = 1753,
    N_INVERSE = 8347681
};

typedef int64_t polynomial[HS_N];

static polynomial zetas, a_hat[HS_K][HS_L];

bool reference_unpack_hints(bool h[HS_K][HS_N], const uint8_t y[HS_OMEGA + HS_K])
{
    bool is_valid = true;
    unsigned index = 0;
    memset(h, 0, sizeof(bool[HS_K][HS_N]));
    for (unsigned i = 0; i < HS_K; i++) {
        const unsigned end = y[HS_OMEGA + i];
        is_valid &= end >= index && end <= HS_OMEGA;
        for (unsigned j = index; j < end && j < HS_OMEGA + HS_K; j++) {
            is_valid &= j == index || y[j - 1] < y[j];
            h[i][y[j]] = true;
        }
        index = end;
    }
    return is_valid && is_zero(&y[index], HS_OMEGA - index);
}

static int32_t z_at(const hs_signature *signature, unsigned column, unsigned i)
{
    return HS_GAMMA1 - (int32_t)get_packed(signature->z[column], i, HS_Z_BITS);
}

bool reference_z_is_short(const hs_signature *signature)
{
    for (unsigned i = 0; i < HS_L * HS_N; i++) {
        if (abs(z_at(signature, i / HS_N, i % HS_N)) >= HS_GAMMA1 - HS_BETA) {
            return false;
        }
    }
    return true;
}

/* Algorithm 30, for rho = 0. */
static void sample_entry(polynomial entry, uint8_t row, uint8_t column)
{
    const uint8_t seed[HS_SEED_BYTES + 2] = {[HS_SEED_BYTES] = column, row};
    hs_shake shake;
    hs_shake_init(&shake, HS_SHAKE128_RATE);
    hs_shake_absorb(&shake, seed, sizeof seed);
    hs_shake_finish(&shake);
    for (unsigned j = 0; j < HS_N;) {
        uint8_t bytes[3];
        hs_shake_squeeze(&shake, bytes, sizeof bytes);
        entry[j] = get_packed(bytes, 0, HS_Q_BITS);
        j += entry[j] < HS_Q;
    }
}

__attribute__((constructor)) static void fill_tables(void)
{
    int64_t power = 1;
    for (unsigned exponent = 0; exponent < HS_N; exponent++, power = power * ZETA % HS_Q) {
        zetas[__builtin_bitreverse8((uint8_t)exponent)] = power;
    }
    for (unsigned i = 0; i < HS_K * HS_L; i++) {
        sample_entry(a_hat[i / HS_L][i % HS_L], (uint8_t)(i / HS_L), (uint8_t)(i % HS_L));
    }
}

/* Algorithm 41; results keep their sign. */
static void ntt(polynomial w)
{
    for (unsigned m = 1, length = HS_N / 2; length >= 1; length /= 2) {
        for (unsigned start = 0; start < HS_N; start += 2 * length, m++) {
            for (unsigned j = start; j < start + length; j++) {
                const int64_t t = zetas[m] * w[j + length] % HS_Q;
                w[j + length] = w[j] - t;
                w[j] += t;
            }
        }
    }
}

/* Algorithm 42; results are in [0, q). */
static void inverse_ntt(polynomial w)
{
    for (unsigned m = HS_N - 1, length = 1; length < HS_N; length *= 2) {
        for (unsigned start = 0; start < HS_N; start += 2 * length, m--) {
            for (unsigned j = start; j < start + length; j++) {
                const int64_t t = w[j];
                w[j] = t + w[j + length];
                w[j + length] = -zetas[m] * (t - w[j + length]) % HS_Q;
            }
        }
    }
    for (unsigned j = 0; j < HS_N; j++) {
        w[j] = (w[j] * N_INVERSE % HS_Q + HS_Q) % HS_Q;
    }
}

/* Algorithms 36 and 40. */
static uint32_t use_hint(bool hint, int64_t r)
{
    int64_t r0 = r % (2 * HS_GAMMA2);
    r0 -= r0 > HS_GAMMA2 ? 2 * HS_GAMMA2 : 0;
    int64_t r1 = (r - r0) / (2 * HS_GAMMA2);
    if (r - r0 == HS_Q - 1) {
        r1 = 0;
        r0--;
    }
    return (uint32_t)(hint ? (r1 + HS_W1_VALUES + (r0 > 0 ? 1 : -1)) % HS_W1_VALUES : r1);
}

void reference_commit(hs_signature *signature, bool h[HS_K][HS_N],
                      const uint8_t mu[HUSHSIGN_MU_BYTES])
{
    polynomial z_hat[HS_L];
    for (unsigned column = 0; column < HS_L; column++) {
        for (unsigned j = 0; j < HS_N; j++) {
            z_hat[column][j] = z_at(signature, column, j);
        }
        ntt(z_hat[column]);
    }
    hs_shake shake;
    hs_shake_init(&shake, HS_SHAKE256_RATE);
    hs_shake_absorb(&shake, mu, HUSHSIGN_MU_BYTES);
    for (unsigned row = 0; row < HS_K; row++) {
        polynomial w = {0};
        for (unsigned column = 0; column < HS_L; column++) {
            for (unsigned j = 0; j < HS_N; j++) {
                w[j] = (w[j] + a_hat[row][column][j] * z_hat[column][j]) % HS_Q;
            }
        }
        inverse_ntt(w);
        uint8_t w1[HS_W1_BYTES] = {0};
        for (unsigned j = 0; j < HS_N; j++) {
            set_packed(w1, j, HS_W1_BITS, use_hint(h[row][j], w[j]));
        }
        hs_shake_absorb(&shake, w1, sizeof w1);
    }
    hs_shake_finish(&shake);
    hs_shake_squeeze(&shake, signature->commitment, sizeof signature->commitment);
}
