"""Keys and signatures from a board. Each call opens a board and closes it again."""

import os
from typing import Any, TypedDict, Unpack

from hushsign.capture.build import Firmware, build_firmware
from hushsign.capture.config import Config
from hushsign.capture.device import Device, Identity
from hushsign.capture.emulator.board import emulate
from hushsign.capture.errors import InputError
from hushsign.capture.hardware import connect
from hushsign.capture.hardware import flash as flash_hardware
from hushsign.capture.keys import SEED_BYTES, PrivateKey, PublicKey
from hushsign.capture.message import Message, hash_message, hash_public_key, read_blocks
from hushsign.errors import HushsignError


class BuildOptions(TypedDict, total=False):
    """Which firmware; the defaults are those of `Config`."""

    shares: int
    profile: str
    board: str
    memory: str
    nonce: str


class TargetOptions(BuildOptions, total=False):
    """Which firmware, and whether a real board runs it rather than the emulated one."""

    hardware: bool


def build(set: int = Config.set, **options: Unpack[BuildOptions]) -> Firmware:
    """Build the target firmware, or find it in the cache."""
    return build_firmware(Config(set, **options))


def open_device(
    set: int = Config.set, *, hardware: bool = False, **options: Unpack[BuildOptions]
) -> Device[Any]:
    """Open a board for many operations; use it in a `with` block."""
    config = Config(set, **options)
    return connect(config) if hardware else emulate(config)


def flash(
    set: int = Config.set, *, hardware: bool = False, **options: Unpack[BuildOptions]
) -> Identity:
    """Write the firmware to the board, and return what the board then says about itself."""
    if hardware:
        flash_hardware(build(set, **options))
    with open_device(set, hardware=hardware, **options) as device:
        return device.identify()


def keygen(
    set: int = Config.set, *, seed: bytes | None = None, **target: Unpack[TargetOptions]
) -> PrivateKey:
    """Generate a key from a 32-byte `seed`, by default the operating system's entropy."""
    seed = os.urandom(SEED_BYTES) if seed is None else seed
    with open_device(set, **target) as device:
        return PrivateKey(set, seed, device.keygen(seed).private_key)


def sign(
    key: PrivateKey,
    message: Message,
    *,
    context: bytes = b"",
    deterministic: bool = False,
    prehash: str | None = None,
    **target: Unpack[TargetOptions],
) -> bytes:
    """Return the FIPS 204 signature of bytes or of a binary file, hedged by default.

    `prehash` chooses HashML-DSA with "sha256", "sha512", "shake128" or "shake256".
    """
    with open_device(key.set, **target) as device:
        _load(device, key)
        return device.sign(message, context, deterministic=deterministic, prehash=prehash)


def verify(
    key: PublicKey,
    message: Message,
    signature: bytes,
    *,
    context: bytes = b"",
    prehash: str | None = None,
    **target: Unpack[TargetOptions],
) -> bool:
    """Tell whether `signature` is valid for bytes or for a binary file."""
    with open_device(key.set, **target) as device:
        return device.verify(key.raw, message, signature, context, prehash=prehash)


def compute_mu(
    key: PublicKey, message: Message, *, context: bytes = b"", prehash: str | None = None
) -> bytes:
    """Return the 64-byte message representative. This needs no board and no private key."""
    return hash_message(hash_public_key(key.raw), read_blocks(message), context, prehash)


def sign_mu(
    key: PrivateKey, mu: bytes, *, deterministic: bool = False, **target: Unpack[TargetOptions]
) -> bytes:
    """Return the signature that `sign` gives for the message behind `mu`."""
    with open_device(key.set, **target) as device:
        _load(device, key)
        return device.sign_mu(mu, bytes(SEED_BYTES) if deterministic else None)


def verify_mu(key: PublicKey, mu: bytes, signature: bytes, **target: Unpack[TargetOptions]) -> bool:
    """Tell whether `signature` is valid for the message behind `mu`."""
    with open_device(key.set, **target) as device:
        return device.verify_mu(key.raw, mu, signature)


def _load(device: Device[Any], key: PrivateKey) -> None:
    if device.config.lab_only:
        raise InputError(f"{device.config} has no proof: it is for bench and tvla, not for keys")
    if key.expanded is not None:
        device.load_key(key.expanded)
    elif device.keygen(key.seed).public_key != key.public_key.raw:
        raise HushsignError("the target derived a wrong key from the seed")
