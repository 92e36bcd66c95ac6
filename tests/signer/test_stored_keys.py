"""Imported keys, the expanded matrix and the coprocessor's hook, against dilithium-py."""

import contextlib
import struct

import pytest
from core.library import host, oracle
from signer.api import Signer, SignerError

from hushsign.capture.config import Config
from hushsign.capture.shares import split_key

MU, RND = bytes(range(64)), b"r" * 32
BUILDS = [
    (44, 1, "plain", "small"),
    (44, 2, "masked", "fast"),
    (44, 2, "leveled", "fast"),
    (44, 2, "hardened", "fast"),
    (65, 3, "hardened", "small"),
    (87, 4, "leveled", "small"),
]


def stored_key(build):
    """A signer, the stored bytes of a key, and that key's signature."""
    level, shares, profile, _ = build
    _, secret = oracle(level).key_derive(bytes(32))
    expected = oracle(level)._sign_internal(secret, MU, RND, external_mu=True)
    return Signer(host(*build)), split_key(Config(level, shares, profile), secret), expected


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_imported_key_signs_with_and_without_its_matrix(build):
    signer, stored, expected = stored_key(build)
    key = signer.load(stored)
    assert signer.sign_mu(key, MU, RND) == expected
    assert signer.sign_expanded(key, signer.expand(key[:32]), MU, RND) == expected
    assert signer.sign_mu(signer.load(key[: signer.stored_bytes]), MU, RND) == expected
    with pytest.raises(SignerError, match="KEY"):
        signer.sign_expanded(key, signer.expand(bytes(32)), MU, RND)


@pytest.mark.parametrize(("build", "error"), [(BUILDS[2], "KEY"), (BUILDS[3], "FAULT")], ids=str)
def test_key_that_was_not_imported_is_refused(build, error):
    signer, stored, _ = stored_key(build)
    with pytest.raises(SignerError, match=error):
        signer.sign_mu(bytearray(stored.ljust(signer.key_bytes, b"\0")), MU, RND)


@pytest.mark.parametrize("field", ["rho", "tr", "t0", "s1"])
def test_hardened_import_refuses_an_inconsistent_key(field):
    signer, stored, _ = stored_key(BUILDS[3])
    changed = bytearray(stored)
    changed[{"rho": 0, "tr": 95, "t0": 96, "s1": signer.shares_start + 32}[field]] ^= 1
    with pytest.raises(SignerError, match="KEY"):
        signer.load(changed)


@pytest.mark.parametrize("build", [BUILDS[2], BUILDS[5]], ids=str)
def test_leveled_takes_y_from_a_coprocessor(build):
    signer, stored, expected = stored_key(build)
    key = signer.load(stored)
    try:
        signer.call("use_coprocessor", 1, 0)
        assert signer.sign_mu(key, MU, RND) == expected
        signer.call("use_coprocessor", 1, 1)
        assert signer.sign_mu(key, MU, RND) != expected
    finally:
        signer.call("use_coprocessor", 0, 0)


@pytest.mark.parametrize("wrong_rho", [False, True])
def test_hardened_import_opens_t_only_under_the_right_rho(wrong_rho):
    """A few values of A' s1 + s2 would give s1 away. The true t is the control."""
    signer, stored, _ = stored_key(BUILDS[3])
    reference = signer.oracle
    _, _, _, s1, s2, _ = reference._unpack_sk(reference.key_derive(bytes(32))[1])
    rho = bytes([stored[0] ^ wrong_rho]) + stored[1:32]
    t = (reference._expand_matrix_from_seed(rho) @ s1.to_ntt()).from_ntt() + s2
    with contextlib.suppress(SignerError):
        signer.load(rho + stored[32:])
    rows = ([(value % 8380417 + 4095) >> 13 for value in t[row, 0].coeffs] for row in range(4))
    left_behind = any(struct.pack("<256i", *t1) in signer.workspace for t1 in rows)
    assert left_behind != wrong_rho
