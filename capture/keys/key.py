"""Checked keys, from Python values, bytes or files."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Self, TypeVar

from asn1crypto import pem

from hushsign.capture.config import SETS
from hushsign.capture.errors import InputError
from hushsign.capture.keys import asn1
from hushsign.capture.keys.consistency import derive_public_key, inconsistent
from hushsign.capture.keys.contents import MAX_FILE_BYTES, find_private, find_public
from hushsign.capture.parameters import SEED_BYTES
from hushsign.capture.validation import require_bytes, require_choice

_KeyT = TypeVar("_KeyT")
# PEM, a seed or more in hex, or in base64 a seed or more than any file name holds.
_SPELLED_KEY = re.compile(
    r".*-----BEGIN.*|[0-9a-fx:,\s]{64,}|[\w+/]{43,}=+|[\w+/\s]{1024,}", re.I | re.S
)


@dataclass(frozen=True)
class PublicKey:
    """A public key; `raw` is its FIPS 204 encoding.

    It is `bare` if its file named no algorithm, so that it may as well be round-3 Dilithium's.
    """

    set: int
    raw: bytes = field(repr=False)
    bare: bool = field(default=False, repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "set", require_choice("parameter set", self.set, SETS))
        what, length = f"an ML-DSA-{self.set} public key", SETS[self.set].public_key
        object.__setattr__(self, "raw", require_bytes(what, self.raw, length))

    @classmethod
    def decode(cls, data: bytes, set: int | None = None) -> Self:
        """Read a public key or certificate: PEM, DER, raw, hex or base64. `set` must agree."""
        parts = find_public(require_bytes("a key file's content", data))
        return cls(_agreed_set(parts.set, set), parts.public or b"", bare=parts.bare)

    def to_pem(self) -> bytes:
        """Return the SubjectPublicKeyInfo."""
        return bytes(pem.armor("PUBLIC KEY", asn1.encode_public(self.set, self.raw)))


@dataclass(frozen=True)
class PrivateKey:
    """A private key as its `seed`, its `expanded` FIPS 204 encoding or both, checked to agree."""

    set: int
    seed: bytes | None = field(default=None, repr=False)
    expanded: bytes | None = field(default=None, repr=False)
    public_key: PublicKey = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "set", require_choice("parameter set", self.set, SETS))
        if self.seed is not None:
            object.__setattr__(self, "seed", require_bytes("a seed", self.seed, SEED_BYTES))
        if self.expanded is not None:
            what, length = f"an expanded ML-DSA-{self.set} key", SETS[self.set].private_key
            object.__setattr__(self, "expanded", require_bytes(what, self.expanded, length))
        raw = derive_public_key(self.set, self.seed, self.expanded)
        object.__setattr__(self, "public_key", PublicKey(self.set, raw))

    @classmethod
    def decode(cls, data: bytes, set: int | None = None) -> Self:
        """Read an unencrypted private key: PEM, DER, raw, hex or base64.

        A bare seed needs `set`. Any other key has its own, with which `set` must agree.
        """
        parts = find_private(require_bytes("a key file's content", data))
        key = cls(_agreed_set(parts.set, set), parts.seed, parts.expanded)
        if parts.public not in (None, key.public_key.raw):
            raise inconsistent("it carries another's public key")
        return key

    def to_pem(self) -> bytes:
        """Return the PKCS#8 encoding: the seed form if the seed is known."""
        der = asn1.encode_private(self.set, self.seed, self.expanded)
        return bytes(pem.armor("PRIVATE KEY", der))


def load_private_key(path: str | PathLike[str], set: int | None = None) -> PrivateKey:
    """Read a private key file; see `PrivateKey.decode`."""
    return _load(path, set, PrivateKey.decode)


def load_public_key(path: str | PathLike[str], set: int | None = None) -> PublicKey:
    """Read a public key or certificate file; see `PublicKey.decode`."""
    return _load(path, set, PublicKey.decode)


def _load(
    path: object, wanted_set: int | None, decode: Callable[[bytes, int | None], _KeyT]
) -> _KeyT:
    if not isinstance(path, str | PathLike):
        raise InputError(f"expected a key file's path, not {type(path).__name__}: see decode()")
    try:
        with Path(path).open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError:
        # The error would quote the name.
        if _SPELLED_KEY.fullmatch(str(path)):
            raise InputError("no such key file: give the file's name, not the key itself") from None
        raise
    try:
        return decode(data, wanted_set)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _agreed_set(found: int | None, wanted: int | None) -> int:
    if wanted is not None:
        wanted = require_choice("parameter set", wanted, SETS)
        if found not in (None, wanted):
            raise InputError(f"it is an ML-DSA-{found} key, not the ML-DSA-{wanted} asked for")
        return wanted
    if found is None:
        raise InputError(
            f"{SEED_BYTES} bare bytes may be a seed, which gives another key in each parameter "
            "set: name the set with --set (in Python, set=)"
        )
    return found
