"""Each signature here is valid but for the one rule it breaks.

Under a public key with t1 = 0, any z and hints become a signature once the commitment is
computed from them, so only the rule under test can reject it.
"""

import hashlib
import random

import pytest
from signer.api import Error

MESSAGE = b"message"


class Forger:
    def __init__(self, signer):
        self.signer, self.oracle = signer, signer.oracle
        self.public = bytes(signer.public_bytes)
        self.matrix = self.oracle._expand_matrix_from_seed(bytes(32))

    def body(self, hint_rows=(), last_z=0):
        """The commitment and z, for the hints at these positions of the first rows."""
        oracle, rng = self.oracle, random.Random(0)
        z = [[rng.randrange(-9999, 9999) for _ in range(256)] for _ in range(oracle.l)]
        z[-1][-1] = last_z
        rows = [*hint_rows, *[()] * (oracle.k - len(hint_rows))]
        hints = oracle.M.vector([oracle.R([int(i in row) for i in range(256)]) for row in rows])
        vector = oracle.M.vector([oracle.R(poly) for poly in z])
        packed_z = vector.bit_pack_z(oracle.gamma_1)
        w1 = hints.use_hint((self.matrix @ vector.to_ntt()).from_ntt(), 2 * oracle.gamma_2)
        mu = oracle.prehash_external_mu(self.public, MESSAGE)
        hashed = hashlib.shake_256(mu + w1.bit_pack_w(oracle.gamma_2))
        return hashed.digest(oracle.c_tilde_bytes) + packed_z

    def verify(self, body, positions=(), ends=(0,)):
        """The last of `ends` repeats for the remaining rows."""
        hints = bytes(positions).ljust(self.oracle.omega, b"\0")
        hints += bytes(ends).ljust(self.oracle.k, bytes(ends[-1:]))
        return self.signer.verify(self.public, body + hints, MESSAGE)


@pytest.fixture
def forger(plain):
    return Forger(plain)


@pytest.mark.parametrize("sign", [1, -1])
def test_z_range(forger, sign):
    bound = forger.oracle.gamma_1 - forger.oracle.beta
    assert forger.verify(forger.body(last_z=sign * (bound - 1))) == 0
    assert forger.verify(forger.body(last_z=sign * bound)) == Error.SIGNATURE


def test_hint_order(forger):
    body = forger.body([(0, 7, 255), (3,)])
    assert forger.verify(body, [0, 7, 255, 3], [3, 4]) == 0
    assert forger.verify(body, [7, 0, 255, 3], [3, 4]) == Error.SIGNATURE
    assert forger.verify(body, [0, 7, 7, 255, 3], [4, 5]) == Error.SIGNATURE
    assert forger.verify(body, [0, 7, 255, 3, 3], [3, 5]) == Error.SIGNATURE


def test_hint_padding(forger):
    body = forger.body([(5,)])
    assert forger.verify(body, [5], [1]) == 0
    assert forger.verify(body, [5, 9], [1]) == Error.SIGNATURE
    assert forger.verify(body, [5, *[0] * (forger.oracle.omega - 2), 1], [1]) == Error.SIGNATURE


def test_hint_counts_may_not_fall(forger):
    body = forger.body([(5,), (), (5,)])
    assert forger.verify(body, [5, 5], [1, 1, 2]) == 0
    assert forger.verify(body, [5], [1, 0, 1]) == Error.SIGNATURE


def test_hint_count_may_not_pass_omega(forger):
    omega, k = forger.oracle.omega, forger.oracle.k
    assert forger.verify(forger.body([range(omega)]), range(omega), [omega]) == 0
    # Read on past omega, the first count would be one more position, in order.
    body = forger.body([[*range(omega), omega + 1]])
    assert forger.verify(body, range(omega), [omega + 1]) == Error.SIGNATURE
    assert forger.verify(body, range(omega), [omega] * (k - 1) + [255]) == Error.SIGNATURE


def test_length_and_commitment(plain):
    public, key = plain.keygen(bytes(32))
    signature = plain.sign(key, MESSAGE)
    assert plain.verify(public, signature, MESSAGE) == 0
    for wrong in (b"", signature[:-1], signature + b"\0"):
        assert plain.verify(public, wrong, MESSAGE) == Error.SIGNATURE
    for index in (0, plain.oracle.c_tilde_bytes - 1, plain.oracle.c_tilde_bytes):
        changed = bytearray(signature)
        changed[index] ^= 1
        assert plain.verify(public, changed, MESSAGE) == Error.SIGNATURE
