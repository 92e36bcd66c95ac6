"""The inputs that sign, verify and mu share."""

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from hushsign.capture.errors import InputError
from hushsign.capture.message import PREHASHES

# Lambda, of FIPS 204 table 1.
_COLLISION_BITS = {44: 128, 65: 192, 87: 256}


def open_message(args: argparse.Namespace) -> AbstractContextManager[BinaryIO]:
    if args.message != "-":
        return Path(args.message).open("rb")
    if sys.stdin is None:
        raise InputError("--in - reads standard input, which is closed")
    return nullcontext(sys.stdin.buffer)


def check_mu_stands_alone(args: argparse.Namespace) -> None:
    if args.mu is not None and (args.context or args.prehash):
        raise InputError(
            "--mu already covers the context and the pre-hash: give them to hushsign mu"
        )


def warn_of_weak_prehash(args: argparse.Namespace, key_set: int) -> None:
    if args.prehash and (bits := PREHASHES[args.prehash].collision_bits) < _COLLISION_BITS[key_set]:
        print(
            f"hushsign: warning: {args.prehash} resists collisions to {bits} bits, below the "
            f"{_COLLISION_BITS[key_set]} of ML-DSA-{key_set}: prefer sha512 or shake256",
            file=sys.stderr,
        )


def check_set(args: argparse.Namespace, key_set: int) -> None:
    if args.set not in (None, key_set):
        raise InputError(f"{args.key} is an ML-DSA-{key_set} key, but --set is {args.set}")
