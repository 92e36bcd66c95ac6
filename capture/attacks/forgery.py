"""Signs with nothing but s1 and the public key."""

from typing import Any

import numpy as np
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import mldsa

from hushsign.capture.keys import PublicKey
from hushsign.capture.message import hash_public_key
from hushsign.capture.operations.fields import Values
from hushsign.capture.operations.reference import scheme
from hushsign.capture.parameters import PARAMETERS, RHO, SEED_BYTES, T0_BITS, T1_BITS, Q
from hushsign.capture.ring import expand_a, multiply, pack, unpack

_VERIFIERS: dict[int, Any] = {
    44: mldsa.MLDSA44PublicKey,
    65: mldsa.MLDSA65PublicKey,
    87: mldsa.MLDSA87PublicKey,
}


def forge(public_key: PublicKey, s1: Values, message: bytes) -> bytes | None:
    """A signature that `cryptography` accepts, or None if s1 is not this public key's.

    A s1 - 2^13 t1 is t0 - s2, and any split of it into a t0 and an s2 within range signs.
    """
    p, half = PARAMETERS[public_key.set], 1 << (T0_BITS - 1)
    rho, t1 = public_key.raw[RHO], unpack(public_key.raw[RHO.stop :], T1_BITS)
    product = multiply(expand_a(rho, p.rows, p.columns), s1.astype(np.int64))
    difference = (product - (t1 << T0_BITS) + Q // 2) % Q - Q // 2
    t0 = difference.clip(1 - half, half)
    secrets = np.vstack([s1, t0 - difference])
    if np.abs(secrets).max() > p.eta:
        return None
    key = rho + bytes(SEED_BYTES) + hash_public_key(public_key.raw)
    key += pack(p.eta - secrets, p.eta_bits).tobytes() + pack(half - t0, T0_BITS).tobytes()
    signature: bytes = scheme(p).sign(key, message, deterministic=True)
    try:
        _VERIFIERS[p.set].from_public_bytes(public_key.raw).verify(signature, message)
    except InvalidSignature:
        return None
    return signature
