"""The plain profile's two ways to compute c s, against exact arithmetic."""

import numpy as np
import pytest
from core.library import cortex_m

STATE_BYTES = 12 * 1024
# Sparse, with one part and with two; then paired, with an odd and an even count of rows.
BUILDS = [("cortex-m3", 87), ("cortex-m3", 65), ("cortex-m4f", 65), ("cortex-m4", 87)]


def key_of(oracle, fields):
    """A hushsign_key whose s2, then s1, have these fields."""
    bits = (2 * oracle.eta).bit_length()
    stored = np.roll(fields, oracle.l, axis=0).reshape(-1, 1)
    packed = np.packbits(stored >> np.arange(bits) & 1, bitorder="little")
    return bytes(32 + 64 + 416 * oracle.k + 32) + packed.tobytes()


def negacyclic_product(c, s):
    full = np.append(np.convolve(c, s), 0)
    return full[:256] - full[256:]


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_products_and_margins(build):
    library = cortex_m(*build, 1)
    oracle, rng = library.oracle, np.random.default_rng(0)
    fields = rng.integers(0, 2 * oracle.eta + 1, (oracle.k + oracle.l, 256))
    fields[[0, 1, 3, -1]], fields[[2, 4, 5]] = 0, 2 * oracle.eta
    state, scratch = bytearray(b"\xa5" * STATE_BYTES), bytearray(1024)
    assert library.call("hs_multiplier_load", state, key_of(oracle, fields), scratch) >= 0

    # Terms of one sign take the constant secrets to +-beta.
    challenges = np.zeros((3, 256), np.int32)
    challenges[0, : oracle.tau], challenges[1, -oracle.tau :] = 1, -1
    challenges[2, rng.choice(256, oracle.tau, replace=False)] = rng.choice([-1, 1], oracle.tau)
    for excess, c in zip((0, 1, -1), challenges, strict=True):
        library.call("hs_multiplier_set_challenge", state, c)
        for index, secret in enumerate(oracle.eta - fields):
            name, number, sign, gamma = "r0", index, -1, oracle.gamma_2
            if index >= oracle.k:
                name, number, sign, gamma = "z", index - oracle.k, 1, oracle.gamma_1
            largest = gamma - oracle.beta - 1
            expected = rng.choice([-largest, 0, largest], 256)
            expected[rng.integers(256)] = excess * (largest + 1)
            target = (expected - sign * negacyclic_product(c, secret)).astype(np.int32)
            margins = library.call(f"hs_multiplier_make_{name}", state, target, number, scratch)
            assert np.array_equal(target, expected)
            assert (margins < 0) == (excess != 0)


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_a_field_out_of_range_is_found(build):
    library = cortex_m(*build, 1)
    oracle = library.oracle
    for index, position in ((0, 0), (1, 64), (oracle.k, 191), (-1, 255)):
        fields = np.full((oracle.k + oracle.l, 256), 2 * oracle.eta)
        fields[index, position] += 1
        arguments = (bytearray(STATE_BYTES), key_of(oracle, fields), bytearray(1024))
        assert library.call("hs_multiplier_load", *arguments) < 0
