"""Each back end against exact integer arithmetic, at the bounds that core/poly.h states."""

import numpy as np
import pytest
from core.library import CORTEX_M_BUILDS, SETS, Q, cortex_m, host

# FIPS 204 section 7.5: the NTT evaluates at these points.
POINTS = [pow(1753, 2 * int(f"{i:08b}"[::-1], 2) + 1, Q) for i in range(256)]
POWERS = np.array([[pow(point, j, Q) for j in range(256)] for point in POINTS])
MONTGOMERY = 2**32 % Q


@pytest.fixture(params=[*(("host", s) for s in SETS), *CORTEX_M_BUILDS], ids=str)
def library(request):
    cpu, parameter_set = request.param
    return host(parameter_set, 1) if cpu == "host" else cortex_m(cpu, parameter_set, 1)


def samples(limit, shape=(256,), seed=0):
    """Constant, alternating and random extremes, then random values."""
    rng = np.random.default_rng(seed)
    signs = [np.ones(256), -np.ones(256)]
    signs += [1 - 2 * (np.arange(256) >> bit & 1) for bit in range(8)]
    values = [np.broadcast_to(sign * limit, shape) for sign in signs]
    values += [rng.choice([-limit, limit], shape) for _ in range(5)]
    values += [rng.integers(-limit, limit + 1, shape) for _ in range(5)]
    return [np.ascontiguousarray(value, np.int32) for value in values]


def transformed(library, name, poly):
    out = poly.copy()
    library.call(name, out)
    return out.astype(np.int64)


def test_ntt(library):
    for poly in samples(Q):
        out = transformed(library, "hs_ntt", poly)
        assert np.array_equal(out % Q, POWERS @ poly % Q)
        assert np.array_equal(out % Q, transformed(host(44, 1), "hs_ntt", poly) % Q)
        assert abs(out).max() < 9 * Q


def test_inverse_ntt(library):
    for poly in samples(Q - 1):
        out = transformed(library, "hs_inverse_ntt", poly)
        assert np.array_equal(POWERS @ out % Q, poly.astype(np.int64) * MONTGOMERY % Q)
        assert np.array_equal(out % Q, transformed(host(44, 1), "hs_inverse_ntt", poly) % Q)
        assert abs(out).max() < Q


@pytest.mark.parametrize("name", ["pointwise", "row", "augmented_row"])
def test_products(library, name):
    row = [Q - 1] * library.oracle.l
    limits = {"pointwise": [9 * Q - 1], "row": row, "augmented_row": [*row, 9 * Q - 1]}[name]
    shape = (len(limits), 256)
    left = [np.stack(polys) for polys in zip(*(samples(n, seed=n) for n in limits), strict=True)]
    right = samples(9 * Q - 1, shape)
    for a, v in [*zip(left, right, strict=True), (left[0], right[1])]:
        out = np.zeros(256, np.int32)
        library.call(f"hs_{name}_product", out, a, v)
        exact = (a.astype(np.int64) * v).sum(axis=0)
        assert np.array_equal(out.astype(np.int64) * MONTGOMERY % Q, exact % Q)
        assert abs(out).max() < Q


def fields_of(data, bits):
    number = int.from_bytes(data, "little")
    return [number >> bits * i & (1 << bits) - 1 for i in range(256)]


def test_packing(library):
    rng = np.random.default_rng(1)
    for bits in (3, 4, 10, library.oracle.gamma_1.bit_length()):
        data, poly = rng.bytes(32 * bits), np.zeros(256, np.int32)
        library.call("hs_unpack", poly, data, bits)
        assert poly.tolist() == fields_of(data, bits)
    for bits in ((2 * library.oracle.eta).bit_length(), 10, 13):
        data, out = rng.bytes(32 * bits), bytearray(32 * bits)
        library.call("hs_pack", out, np.array(fields_of(data, bits), np.int32), bits)
        assert out == data


@pytest.mark.parametrize(("cpu", "parameter_set"), CORTEX_M_BUILDS)
def test_sharewise_functions_have_fixed_time_and_small_frames(cpu, parameter_set):
    library = cortex_m(cpu, parameter_set, 1)
    calls = {
        "hs_ntt": lambda data: [data],
        "hs_inverse_ntt": lambda data: [data],
        "hs_row_product": lambda data: [data.copy(), data, data],
        "hs_unpack": lambda data: [data.copy(), data, 4],
        "hs_pack": lambda data: [data.copy(), data, 10],
        "hs_keccak_xor_bytes": lambda data: [data.copy(), data, 3, 100],
        "hs_keccak_extract_bytes": lambda data: [data, data.copy(), 3, 100],
    }
    for name, arguments in calls.items():
        cycles = set()
        for data in [np.zeros((7, 256), np.int32), *samples(Q - 1, (7, 256))[-7:]]:
            library.call(name, *arguments(data))
            cycles.add(library.profile.cycles)
            assert library.profile.peak_stack <= 96, name
        assert len(cycles) == 1, name
