"""The message representative mu of ML-DSA and HashML-DSA (FIPS 204 sections 5.2 to 5.4)."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

from hushsign.capture.errors import InputError
from hushsign.capture.validation import require_bytes, require_choice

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
    """Check the message's type at once, and read it as the result is consumed."""
    if isinstance(message, bytes | bytearray | memoryview):
        message = io.BytesIO(message)
    elif isinstance(message, io.TextIOBase) or not hasattr(message, "read"):
        raise InputError(
            f"a message must be bytes or a file opened with 'rb', not {type(message).__name__}"
        )
    if getattr(message, "closed", False):
        raise InputError("the message's file is closed")
    if isinstance(message, io.BufferedWriter):
        raise InputError("the message's file is open for writing, not with 'rb'")
    read = message.read
    return iter(lambda: require_bytes("what the message's file gives", read(_BLOCK_BYTES)), b"")


def hash_public_key(public_key: bytes) -> bytes:
    """Return tr."""
    return hashlib.shake_256(public_key).digest(_TR_BYTES)


def check_context(context: bytes) -> None:
    if (length := len(require_bytes("a context", context))) > MAX_CONTEXT_BYTES:
        raise InputError(f"a context holds at most {MAX_CONTEXT_BYTES} bytes, not {length}")


def check_message(message: Message, context: bytes, prehash: str | None) -> None:
    """Raise what hashing would raise, without reading the message."""
    read_blocks(message)
    check_context(context)
    if prehash is not None:
        require_choice("pre-hash", prehash, PREHASHES)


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
    function = PREHASHES[require_choice("pre-hash", name, PREHASHES)]
    state = hashlib.new(name.replace("shake", "shake_"))
    for block in blocks:
        state.update(block)
    # Only an extendable-output function, whose digest_size is 0, takes a length.
    length = () if state.digest_size else (function.digest_bytes,)
    return _NIST_HASH_OID + bytes([function.last_arc]) + state.digest(*length)
