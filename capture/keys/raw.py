"""Tells FIPS 204's bare encodings apart by their lengths."""

from dataclasses import dataclass, field

from hushsign.capture.config import SETS
from hushsign.capture.errors import InputError
from hushsign.capture.parameters import SEED_BYTES

# Round 3 has a tr of 32 bytes (version 3.1) or 48 (3.0), and 32 bytes of challenge in every set.
# Its public keys, and the signatures of Dilithium2, have the lengths of ML-DSA's.
_ROUND_3_PRIVATE_KEYS = {2528: 2, 2544: 2, 4000: 3, 4016: 3, 4864: 5, 4880: 5}
_ROUND_3_SIGNATURES = {3293: 3, 4595: 5}


@dataclass(frozen=True)
class Parts:
    """What a file holds of one key, not yet checked. A lone seed has no `set`."""

    set: int | None
    seed: bytes | None = field(default=None, repr=False)
    expanded: bytes | None = field(default=None, repr=False)
    public: bytes | None = field(default=None, repr=False)
    bare: bool = False

    @property
    def is_private(self) -> bool:
        return self.seed is not None or self.expanded is not None


def identify(data: bytes) -> Parts | None:
    """Return the seed, expanded key, public key or key pair that has this length, if any."""
    if len(data) == SEED_BYTES:
        return Parts(None, seed=data, bare=True)
    for number, sizes in SETS.items():
        if len(data) == sizes.public_key:
            return Parts(number, public=data, bare=True)
        if len(data) in (sizes.private_key, sizes.private_key + sizes.public_key):
            expanded, public = data[: sizes.private_key], data[sizes.private_key :]
            return Parts(number, expanded=expanded, public=public or None, bare=True)
    return None


def decode(encodings: list[bytes]) -> Parts:
    """Join the seed, expanded key and public key of one key, each of which may be missing."""
    found = [identify(data) or _refuse(len(data)) for data in encodings]
    merged = {}
    for name in ("set", "seed", "expanded", "public"):
        values = {getattr(parts, name) for parts in found} - {None}
        if len(values) > 1:
            raise InputError("found several keys: put the one to use in a file of its own")
        merged[name] = values.pop() if values else None
    return Parts(**merged, bare=True)


def name_length(length: int) -> str | None:
    """Name the signature, or the key of round 3, that has this length."""
    for number, sizes in SETS.items():
        if length == sizes.signature:
            return f"an ML-DSA-{number} signature"
    for kind, levels in ("private key", _ROUND_3_PRIVATE_KEYS), ("signature", _ROUND_3_SIGNATURES):
        if length in levels:
            return f"a round-3 Dilithium{levels[length]} {kind}, which is not ML-DSA (FIPS 204)"
    return None


def _refuse(length: int) -> Parts:
    if name := name_length(length):
        raise InputError(f"found {length} bytes, the length of {name}")
    private = ", ".join(str(sizes.private_key) for sizes in SETS.values())
    public = ", ".join(str(sizes.public_key) for sizes in SETS.values())
    raise InputError(
        f"found {length} bytes that are neither DER nor a raw ML-DSA seed ({SEED_BYTES}), "
        f"private key ({private}) or public key ({public}): the file may be cut short or damaged"
    )
