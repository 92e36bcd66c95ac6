"""The message representative mu of ML-DSA and HashML-DSA (FIPS 204 sections 5.2 to 5.4)."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple

from hushsign.capture.errors import InputError

MAX_CONTEXT_BYTES = 255
MU_BYTES = 64

_TR_BYTES = 64
_BLOCK_BYTES = 1 << 20
_PURE, _PREHASHED = range(2)
# 2.16.840.1.101.3.4.2 in DER, with room for one more arc.
_NIST_HASH_OID = bytes.fromhex("06096086480165030402")

Message = bytes | BinaryIO


class Prehash(NamedTuple):
    """A hash function of HashML-DSA."""

    last_arc: int
    digest_bytes: int

    @property
    def collision_bits(self) -> int:
        return 4 * self.digest_bytes


PREHASHES = {
    "sha256": Prehash(1, 32),
    "sha512": Prehash(3, 64),
    "shake128": Prehash(11, 32),
    "shake256": Prehash(12, 64),
}


def read_blocks(message: Message) -> Iterator[bytes]:
    stream = io.BytesIO(message) if isinstance(message, bytes | bytearray) else message
    return iter(partial(stream.read, _BLOCK_BYTES), b"")


def hash_public_key(public_key: bytes) -> bytes:
    """Return tr."""
    return hashlib.shake_256(public_key).digest(_TR_BYTES)


def check_context(context: bytes) -> None:
    if len(context) > MAX_CONTEXT_BYTES:
        raise InputError(f"a context holds at most {MAX_CONTEXT_BYTES} bytes, not {len(context)}")


def hash_message(
    tr: bytes, blocks: Iterable[bytes], context: bytes, prehash: str | None = None
) -> bytes:
    """Return mu, holding one block of the message at a time."""
    check_context(context)
    domain = _PURE if prehash is None else _PREHASHED
    state = hashlib.shake_256(tr + bytes([domain, len(context)]) + context)
    for block in blocks if prehash is None else [_identified_digest(prehash, blocks)]:
        state.update(block)
    return state.digest(MU_BYTES)


def _identified_digest(name: str, blocks: Iterable[bytes]) -> bytes:
    if name not in PREHASHES:
        raise InputError(f"unknown pre-hash {name!r}: choose from {', '.join(PREHASHES)}")
    function = PREHASHES[name]
    state = hashlib.new(name.replace("shake", "shake_"))
    for block in blocks:
        state.update(block)
    # Only an extendable-output function, whose digest_size is 0, takes a length.
    length = () if state.digest_size else (function.digest_bytes,)
    return _NIST_HASH_OID + bytes([function.last_arc]) + state.digest(*length)
