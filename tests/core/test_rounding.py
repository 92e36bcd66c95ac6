import numpy as np
import pytest
from core.library import SETS, Q, host
from dilithium_py.utilities.utils import make_hint


@pytest.mark.parametrize("parameter_set", [44, 65])
def test_decompose_of_every_residue(parameter_set):
    library = host(parameter_set, 1)
    gamma2 = library.oracle.gamma_2
    for values in np.array_split(np.arange(Q, dtype=np.int32), 16):
        parts = np.zeros((len(values), 2), np.int32)
        library.call("decompose_range", parts, int(values[0]), len(values))
        low = (values + gamma2 - 1) % (2 * gamma2) - gamma2 + 1
        wraps = values - low == Q - 1
        assert np.array_equal(parts[:, 0], np.where(wraps, 0, (values - low) // (2 * gamma2)))
        assert np.array_equal(parts[:, 1], low - wraps)


def append_first_row(library, r0, ct0, w1):
    """The positions of the hints, or None for a rejection."""
    omega = library.oracle.omega
    hints = bytearray(omega + library.oracle.k)
    r0, ct0 = (np.array([*poly, *[0] * (256 - len(poly))], np.int32) for poly in (r0, ct0))
    accepted = library.call("hs_hints_append_row", hints, 0, r0, ct0, bytes(w1).ljust(256, b"\0"))
    return list(hints[: hints[omega]]) if accepted & 1 else None


@pytest.mark.parametrize("parameter_set", SETS)
def test_hints_at_the_edges_of_each_interval(parameter_set):
    library = host(parameter_set, 1)
    gamma2 = library.oracle.gamma_2
    cases = [
        (sign * (gamma2 - 1000), sign * (1000 + step), high)
        for sign in (1, -1)
        for step in (-1, 0, 1)
        for high in (0, 1, (Q - 1) // (2 * gamma2) - 1)
    ]
    expected = [
        index
        for index, (r0, ct0, w1) in enumerate(cases)
        if make_hint(-ct0, (w1 * 2 * gamma2 + r0 + ct0) % Q, 2 * gamma2, Q)
    ]
    assert 0 < len(expected) < len(cases)
    r0, ct0, w1 = zip(*cases, strict=True)
    other_representative = [value - Q if value > 0 else value + Q for value in ct0]
    assert append_first_row(library, r0, ct0, w1) == expected
    assert append_first_row(library, r0, other_representative, w1) == expected


@pytest.mark.parametrize("parameter_set", SETS)
def test_more_than_omega_hints_reject(parameter_set):
    library = host(parameter_set, 1)
    omega, r0 = library.oracle.omega, [library.oracle.gamma_2 - 500] * 256
    assert append_first_row(library, r0, [1000] * omega, []) == list(range(omega))
    assert append_first_row(library, r0, [1000] * (omega + 1), []) is None


@pytest.mark.parametrize("sign", [1, -1])
def test_ct0_at_gamma2_rejects(sign):
    library = host(44, 1)
    assert append_first_row(library, [], [sign * (library.oracle.gamma_2 - 1)], []) == []
    assert append_first_row(library, [], [sign * library.oracle.gamma_2], []) is None
