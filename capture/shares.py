"""Splits secrets on the host, so that the target never holds one whole."""

import os
from collections.abc import Callable

from hushsign.capture.config import Config
from hushsign.capture.parameters import RHO, SEED_BYTES, TR, K

RandomBytes = Callable[[int], bytes]


def split(secret: bytes, shares: int, random_bytes: RandomBytes = os.urandom) -> bytes:
    """Return `shares` XOR shares of `secret`, one after the other."""
    masks = random_bytes(len(secret) * (shares - 1))
    return join(secret + masks, shares) + masks


def join(shared: bytes, shares: int) -> bytes:
    """Return the XOR of the `shares` equal parts of `shared`."""
    length = len(shared) // shares
    value = 0
    for share in range(shares):
        value ^= int.from_bytes(shared[share * length : (share + 1) * length], "little")
    return value.to_bytes(length, "little")


def split_key(config: Config, private_key: bytes, random_bytes: RandomBytes = os.urandom) -> bytes:
    """Turn a FIPS 204 private key into the bytes of a `hushsign_key`."""
    t0_start = len(private_key) - config.sizes.t0
    public = private_key[RHO] + private_key[TR] + private_key[t0_start:]
    secret = private_key[K] + private_key[TR.stop : t0_start]
    return public + split(secret, config.shares, random_bytes)


def join_key(config: Config, key: bytes) -> bytes:
    """Turn the bytes of a `hushsign_key` into a FIPS 204 private key."""
    t0_start = TR.stop - SEED_BYTES
    t0_end = t0_start + config.sizes.t0
    secret = join(key[t0_end:], config.shares)
    k, s1_s2 = secret[:SEED_BYTES], secret[SEED_BYTES:]
    return key[RHO] + k + key[RHO.stop : t0_start] + s1_s2 + key[t0_start:t0_end]


def key_bytes(config: Config) -> int:
    """Return the size of a `hushsign_key`."""
    return config.sizes.private_key + (config.shares - 1) * config.sizes.secret
