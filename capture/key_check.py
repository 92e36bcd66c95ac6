"""Recomputes the public key of an expanded private key, as RFC 9881 asks of an importer."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.errors import InputError
from hushsign.capture.operations.fields import pack
from hushsign.capture.parameters import PARAMETERS, N, Q

_ZETA = 1753
T0_BITS = 13
T1_BITS = 10

_Integers = NDArray[np.int64]


def recompute_public_key(parameter_set: int, expanded: bytes) -> bytes:
    """Return the public key of a FIPS 204 private key whose t0 and tr agree with s1 and s2."""
    parameters = PARAMETERS[parameter_set]
    rows, columns, eta = parameters.rows, parameters.columns, parameters.eta
    rho, tr = expanded[:32], expanded[64:128]
    t0_start = len(expanded) - rows * N * T0_BITS // 8
    secrets = eta - unpack(expanded[128:t0_start], parameters.eta_bits)
    if secrets.min() < -eta:
        raise InputError("the private key is inconsistent: s1 or s2 is out of range")

    t = (multiply(expand_a(rho, rows, columns), secrets[:columns]) + secrets[columns:]) % Q
    half = 1 << (T0_BITS - 1)
    t1 = (t + half - 1) >> T0_BITS
    if pack(half - (t - (t1 << T0_BITS)), T0_BITS).tobytes() != expanded[t0_start:]:
        raise InputError("the private key is inconsistent: t0 does not follow from s1 and s2")
    public_key = rho + pack(t1, T1_BITS).tobytes()
    if hashlib.shake_256(public_key).digest(len(tr)) != tr:
        raise InputError("the private key is inconsistent: tr is not the hash of its public key")
    return public_key


def derive_k(parameter_set: int, seed: bytes) -> bytes:
    """Return K, the one part of a private key that its public key does not depend on."""
    parameters = PARAMETERS[parameter_set]
    return hashlib.shake_256(seed + bytes([parameters.rows, parameters.columns])).digest(128)[96:]


def expand_a(rho: bytes, rows: int, columns: int) -> _Integers:
    def entry(row: int, column: int) -> _Integers:
        # One candidate in 1,024 is rejected, so 512 of them are enough.
        stream = hashlib.shake_128(rho + bytes([column, row])).digest(2 * 3 * N)
        candidates = unpack(stream, 24).ravel() & 0x7FFFFF
        return candidates[candidates < Q][:N]

    return np.array([[entry(row, column) for column in range(columns)] for row in range(rows)])


def multiply(a_hat: _Integers, vector: _Integers) -> _Integers:
    # The NTT as a matrix. Sums of 256 products of two residues stay below 2^54.
    powers = np.array([pow(_ZETA, exponent, Q) for exponent in range(2 * N)])
    roots = [2 * int(f"{index:08b}"[::-1], 2) + 1 for index in range(N)]
    exponents = np.outer(np.arange(N), roots)
    product = (a_hat * (vector @ powers[exponents % (2 * N)] % Q)).sum(axis=1) % Q
    result: _Integers = product @ powers[-exponents.T % (2 * N)] % Q * pow(N, -1, Q) % Q
    return result


def unpack(data: bytes, bits: int) -> _Integers:
    digits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return digits.reshape(-1, N, bits).astype(np.int64) @ (1 << np.arange(bits))
