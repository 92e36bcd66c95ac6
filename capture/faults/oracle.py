"""FIPS 204 signing, attempt by attempt, on dilithium-py's arithmetic."""

import hashlib
from dataclasses import dataclass
from typing import Any

from hushsign.capture.operations.transcript import scheme
from hushsign.capture.parameters import PARAMETERS

_COUNTERS = 1 << 16


@dataclass(frozen=True)
class Attempt:
    """The checks that reject an attempt, and its signature if it has an encoding."""

    rejected_by: frozenset[str]
    signature: bytes | None


class Oracle:
    """The key pair of a seed. dilithium-py keeps global state, so use it from one thread."""

    def __init__(self, parameter_set: int, seed: bytes = bytes(32)) -> None:
        self.parameters = PARAMETERS[parameter_set]
        self.scheme: Any = scheme(self.parameters)
        self.public_key, self.private_key = self.scheme.key_derive(seed)
        self.rho, self._k, self._tr, *vectors = self.scheme._unpack_sk(self.private_key)
        self._a = self.scheme._expand_matrix_from_seed(self.rho)
        self._transforms = [vector.to_ntt() for vector in vectors]

    def mu(self, message: bytes, context: bytes) -> bytes:
        return _hash(self._tr + bytes([0, len(context)]) + context + message)

    def attempt(self, mu: bytes, rnd: bytes, number: int) -> Attempt:
        """One pass of the loop of Algorithm 7, with every check made."""
        p = self.parameters
        y, w, commitment = self._commit(mu, rnd, number)
        c = self._challenge(commitment)
        cs1, cs2, ct0 = (vector.scale(c).from_ntt() for vector in self._transforms)
        z, r = y + cs1, w - cs2
        hints = (-ct0).make_hint(r + ct0, 2 * p.gamma2)
        fails = {
            "z": z.check_norm_bound(p.gamma1 - p.beta),
            "r0": r.low_bits(2 * p.gamma2).check_norm_bound(p.gamma2 - p.beta),
            "ct0": ct0.check_norm_bound(p.gamma2),
            "hints": hints.sum_hint() > self.scheme.omega,
        }
        encodable = not fails["hints"] and not z.check_norm_bound(p.gamma1)
        signature = self.scheme._pack_sig(commitment, z, hints) if encodable else None
        return Attempt(frozenset(name for name in fails if fails[name]), signature)

    def is_accepted_attempt(self, mu: bytes, rnd: bytes, signature: bytes) -> bool:
        """Whether some attempt under this rnd passes every check and gives this signature."""
        number = self._attempt_behind(mu, rnd, signature)
        return number is not None and self.attempt(mu, rnd, number) == Attempt(
            frozenset(), signature
        )

    def keyless_forgery(self, mu: bytes) -> bytes:
        """A signature with z = y, which holds for a verifier that leaves out c t1."""
        p = self.parameters
        for number in range(_COUNTERS // p.columns):
            y, _, commitment = self._commit(mu, bytes(32), number)
            if not y.check_norm_bound(p.gamma1 - p.beta):
                break
        return bytes(commitment + y.bit_pack_z(p.gamma1) + bytes(self.scheme.omega + p.rows))

    def _attempt_behind(self, mu: bytes, rnd: bytes, signature: bytes) -> int | None:
        """Find the counter from which ExpandMask gives the start of z - c s1."""
        p, length = self.parameters, self.scheme.c_tilde_bytes
        packed = signature[length : -(self.scheme.omega + p.rows)]
        z = self.scheme.M.bit_unpack_z(packed, p.columns, p.gamma1)
        cs1 = (self._transforms[0][0, 0] * self._challenge(signature[:length])).from_ntt()
        y = z[0, 0] - cs1
        if y.check_norm_bound(p.gamma1 + 1):
            return None
        start, seed = y.bit_pack_z(p.gamma1)[:16], _hash(self._k + rnd + mu)
        for counter in range(0, _COUNTERS - p.columns, p.columns):
            if _hash(seed + counter.to_bytes(2, "little"), len(start)) == start:
                return counter // p.columns
        return None

    def _commit(self, mu: bytes, rnd: bytes, number: int) -> tuple[Any, Any, bytes]:
        p = self.parameters
        y = self.scheme._expand_mask_vector(_hash(self._k + rnd + mu), number * p.columns)
        w = (self._a @ y.to_ntt()).from_ntt()
        w1 = w.high_bits(2 * p.gamma2).bit_pack_w(p.gamma2)
        return y, w, _hash(mu + w1, self.scheme.c_tilde_bytes)

    def _challenge(self, commitment: bytes) -> Any:
        return self.scheme.R.sample_in_ball(commitment, self.parameters.tau).to_ntt()


def _hash(data: bytes, length: int = 64) -> bytes:
    return hashlib.shake_256(data).digest(length)
