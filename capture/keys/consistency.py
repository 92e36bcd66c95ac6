"""Derives the public key of a private key, and checks its parts as RFC 9881 asks of an importer."""

import hashlib
from typing import Any

from cryptography.hazmat.primitives.asymmetric import mldsa

from hushsign.capture.errors import InputError
from hushsign.capture.message import hash_public_key
from hushsign.capture.parameters import (
    PARAMETERS,
    RHO,
    T0_BITS,
    T1_BITS,
    TR,
    K,
    Parameters,
    Q,
)
from hushsign.capture.ring import expand_a, multiply, pack, unpack

_DERIVERS: dict[int, Any] = {
    44: mldsa.MLDSA44PrivateKey,
    65: mldsa.MLDSA65PrivateKey,
    87: mldsa.MLDSA87PrivateKey,
}


def inconsistent(reason: str) -> InputError:
    return InputError(f"the private key is inconsistent: {reason}")


def derive_public_key(parameter_set: int, seed: bytes | None, expanded: bytes | None) -> bytes:
    """Return the FIPS 204 public key of a seed, of an expanded key, or of both if they agree."""
    parameters = PARAMETERS[parameter_set]
    if seed is None:
        if expanded is None:
            raise InputError("a private key needs a seed or an expanded key")
        return _recompute(parameters, expanded)

    raw: bytes = _DERIVERS[parameter_set].from_seed_bytes(seed).public_key().public_bytes_raw()
    if expanded is not None and (
        _recompute(parameters, expanded) != raw or _derive_k(parameters, seed) != expanded[K]
    ):
        raise inconsistent("its seed gives another expanded key")
    return raw


def _recompute(parameters: Parameters, expanded: bytes) -> bytes:
    rows, columns, eta = parameters.rows, parameters.columns, parameters.eta
    t0_start = len(expanded) - parameters.sizes.t0
    secrets = eta - unpack(expanded[TR.stop : t0_start], parameters.eta_bits)
    if secrets.min() < -eta:
        raise inconsistent("s1 or s2 is out of range")

    a_hat = expand_a(expanded[RHO], rows, columns)
    t = (multiply(a_hat, secrets[:columns]) + secrets[columns:]) % Q
    half = 1 << (T0_BITS - 1)
    t1 = (t + half - 1) >> T0_BITS
    if pack(half - (t - (t1 << T0_BITS)), T0_BITS).tobytes() != expanded[t0_start:]:
        raise inconsistent("t0 does not follow from s1 and s2")
    public_key = expanded[RHO] + pack(t1, T1_BITS).tobytes()
    if hash_public_key(public_key) != expanded[TR]:
        raise inconsistent("tr is not the hash of its public key")
    return public_key


def _derive_k(parameters: Parameters, seed: bytes) -> bytes:
    """K is the one part of a private key that its public key does not depend on."""
    return hashlib.shake_256(seed + bytes([parameters.rows, parameters.columns])).digest(128)[96:]
