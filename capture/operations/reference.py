"""The steps of FIPS 204's signing loop on dilithium-py's arithmetic, to judge the firmware by."""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from dilithium_py import ml_dsa

from hushsign.capture.parameters import Parameters


def scheme(parameters: Parameters) -> Any:
    """dilithium-py's signer. It keeps global state, so use it from one thread."""
    return getattr(ml_dsa, f"ML_DSA_{parameters.set}")


def shake256(data: bytes, length: int = 64) -> bytes:
    return hashlib.shake_256(data).digest(length)


class Commitment(NamedTuple):
    w: Any
    w1: Any
    digest: bytes


class ReferenceSigner:
    """An unpacked private key. Vectors are dilithium-py's."""

    def __init__(self, parameters: Parameters, private_key: bytes) -> None:
        self.parameters, self.scheme, self.private_key = parameters, scheme(parameters), private_key
        self.rho, self._k, self.tr, *vectors = self.scheme._unpack_sk(private_key)
        self._a = self.scheme._expand_matrix_from_seed(self.rho)
        self._transforms = [vector.to_ntt() for vector in vectors]

    def nonce_seed(self, mu: bytes, rnd: bytes) -> bytes:
        return shake256(self._k + rnd + mu)

    def commit(self, mu: bytes, y: Any) -> Commitment:
        gamma2 = self.parameters.gamma2
        w = (self._a @ y.to_ntt()).from_ntt()
        w1 = w.high_bits(2 * gamma2)
        return Commitment(w, w1, shake256(mu + w1.bit_pack_w(gamma2), self.scheme.c_tilde_bytes))

    def products(self, digest: bytes) -> Iterator[Any]:
        """c s1, c s2 and c t0, each computed only once it is asked for."""
        c = self.scheme.R.sample_in_ball(digest, self.parameters.tau).to_ntt()
        return (vector.scale(c).from_ntt() for vector in self._transforms)

    def hints(self, r: Any, ct0: Any) -> Any:
        """For r = w - c s2."""
        return (-ct0).make_hint(r + ct0, 2 * self.parameters.gamma2)
