"""ML-DSA keys, and their PKCS#8 and SubjectPublicKeyInfo encodings (RFC 9881)."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

from asn1crypto import pem
from cryptography.hazmat.primitives.asymmetric import mldsa

from hushsign.capture import key_asn1
from hushsign.capture.config import SETS
from hushsign.capture.errors import InputError
from hushsign.capture.key_check import derive_k, recompute_public_key

SEED_BYTES = 32
MAX_FILE_BYTES = 1 << 20

_DERIVERS: dict[int, Any] = {
    44: mldsa.MLDSA44PrivateKey,
    65: mldsa.MLDSA65PrivateKey,
    87: mldsa.MLDSA87PrivateKey,
}
_KeyT = TypeVar("_KeyT")


@dataclass(frozen=True)
class PublicKey:
    """A public key; `raw` is its FIPS 204 encoding."""

    set: int
    raw: bytes = field(repr=False)

    def __post_init__(self) -> None:
        _require_set(self.set)
        _require_length(f"an ML-DSA-{self.set} public key", self.raw, SETS[self.set].public_key)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """Read a SubjectPublicKeyInfo or the key of an X.509 certificate, PEM or DER."""
        with _parsing("public key or certificate"):
            label, der = _find(data, "public key", ("PUBLIC KEY", "CERTIFICATE"))
            return cls(*key_asn1.decode_public(der, in_certificate=label == "CERTIFICATE"))

    def to_pem(self) -> bytes:
        """Return the SubjectPublicKeyInfo."""
        return bytes(pem.armor("PUBLIC KEY", key_asn1.encode_public(self.set, self.raw)))


@dataclass(frozen=True)
class PrivateKey:
    """A private key as its `seed`, its `expanded` FIPS 204 encoding or both, checked to agree."""

    set: int
    seed: bytes | None = field(default=None, repr=False)
    expanded: bytes | None = field(default=None, repr=False)
    public_key: PublicKey = field(init=False, repr=False)

    def __post_init__(self) -> None:
        _require_set(self.set)
        object.__setattr__(self, "public_key", PublicKey(self.set, self._derive_public_key()))

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """Read an unencrypted PKCS#8 key in any of its three forms, PEM or DER."""
        with _parsing("PKCS#8 private key"):
            _, der = _find(data, "private key", ("PRIVATE KEY",))
            parameter_set, seed, expanded, public_key = key_asn1.decode_private(der)
        key = cls(parameter_set, seed, expanded)
        if public_key not in (None, key.public_key.raw):
            raise InputError("the private key is inconsistent: it carries another's public key")
        return key

    def to_pem(self) -> bytes:
        """Return the PKCS#8 encoding: the seed form if the seed is known."""
        der = key_asn1.encode_private(self.set, self.seed, self.expanded)
        return bytes(pem.armor("PRIVATE KEY", der))

    def _derive_public_key(self) -> bytes:
        if self.expanded is not None:
            length = SETS[self.set].private_key
            _require_length(f"an expanded ML-DSA-{self.set} key", self.expanded, length)
        if self.seed is None:
            if self.expanded is None:
                raise InputError("a private key needs a seed or an expanded key")
            return recompute_public_key(self.set, self.expanded)

        _require_length("a seed", self.seed, SEED_BYTES)
        raw: bytes = _DERIVERS[self.set].from_seed_bytes(self.seed).public_key().public_bytes_raw()
        if self.expanded is not None and (
            recompute_public_key(self.set, self.expanded) != raw
            or derive_k(self.set, self.seed) != self.expanded[32:64]
        ):
            raise InputError("the private key is inconsistent: its seed gives another expanded key")
        return raw


def load_private_key(path: str | PathLike[str]) -> PrivateKey:
    """Read a private key file; see `PrivateKey.decode`."""
    return _load(Path(path), PrivateKey.decode)


def load_public_key(path: str | PathLike[str]) -> PublicKey:
    """Read a public key or certificate file; see `PublicKey.decode`."""
    return _load(Path(path), PublicKey.decode)


def _load(path: Path, decode: Callable[[bytes], _KeyT]) -> _KeyT:
    with path.open("rb") as stream:
        data = stream.read(MAX_FILE_BYTES + 1)
    try:
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"a key file holds at most {MAX_FILE_BYTES:,} bytes")
        return decode(data)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _find(data: bytes, wanted: str, labels: tuple[str, ...]) -> tuple[str, bytes]:
    """Return the label and DER of the one object in `data` that has one of the labels."""
    if not data.strip():
        raise InputError(f"expected a {wanted}, found an empty file")
    if pem.detect(data):
        lines = data.decode("utf-8-sig", "replace").splitlines()
        text = "\n".join(line.strip() for line in lines).encode()
        objects = [(label, der) for label, _, der in pem.unarmor(text, multiple=True)]
    else:
        objects = [(key_asn1.label_of(data), data)]

    matches = [(label, der) for label, der in objects if label in labels]
    if len(matches) > 1:
        raise InputError(f"found {len(matches)} {wanted}s: put the one to use in a file of its own")
    if not matches:
        found = objects[0][0]
        hint = "; decrypt it with openssl pkcs8" if found.startswith("ENCRYPTED") else ""
        raise InputError(f"expected a {wanted}, found {found}{hint}")
    return matches[0]


@contextmanager
def _parsing(expected: str) -> Iterator[None]:
    # The parser's own messages quote its input, which may be secret.
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError(f"not a {expected} in PEM or DER, or a damaged one") from None


def _require_set(parameter_set: int) -> None:
    if parameter_set not in SETS:
        raise InputError(f"there is no parameter set ML-DSA-{parameter_set}")


def _require_length(what: str, data: bytes, length: int) -> None:
    if len(data) != length:
        raise InputError(f"{what} has {length} bytes, not {len(data)}")
