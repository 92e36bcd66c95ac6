"""FIPS 204's bit packing and its product with the matrix A, unmasked and in NumPy."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.parameters import N, Q

_ZETA = 1753

_Integers = NDArray[np.int64]


def pack(values: NDArray[Any], bits: int) -> NDArray[np.uint8]:
    """Pack each row: `bits` bits a value, least significant first."""
    octets = np.ascontiguousarray(values, "<u4")[..., None].view(np.uint8)
    digits = np.unpackbits(octets, axis=-1, count=bits, bitorder="little")
    return np.packbits(digits.reshape(len(values), -1), axis=-1, bitorder="little")


def unpack(data: bytes, bits: int) -> _Integers:
    """Undo `pack`, into rows of 256 values."""
    digits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return digits.reshape(-1, N, bits).astype(np.int64) @ (1 << np.arange(bits))


def expand_a(rho: bytes, rows: int, columns: int) -> _Integers:
    """Return A in the NTT domain."""

    def entry(row: int, column: int) -> _Integers:
        # One candidate in 1,024 is rejected, so 512 of them are enough.
        stream = hashlib.shake_128(rho + bytes([column, row])).digest(2 * 3 * N)
        candidates = unpack(stream, 24).ravel() & 0x7FFFFF
        return candidates[candidates < Q][:N]

    return np.array([[entry(row, column) for column in range(columns)] for row in range(rows)])


def multiply(a_hat: _Integers, vector: _Integers) -> _Integers:
    """Return A times `vector` mod q; only A is in the NTT domain."""
    # The NTT as a matrix. Sums of 256 products of two residues stay below 2^54.
    powers = np.array([pow(_ZETA, exponent, Q) for exponent in range(2 * N)])
    roots = [2 * int(f"{index:08b}"[::-1], 2) + 1 for index in range(N)]
    exponents = np.outer(np.arange(N), roots)
    product = (a_hat * (vector @ powers[exponents % (2 * N)] % Q)).sum(axis=1) % Q
    result: _Integers = product @ powers[-exponents.T % (2 * N)] % Q * pow(N, -1, Q) % Q
    return result
