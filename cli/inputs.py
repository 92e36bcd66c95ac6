"""The inputs that sign and verify share."""

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from hushsign.capture.errors import InputError


def open_message(args: argparse.Namespace) -> AbstractContextManager[BinaryIO]:
    if args.message != "-":
        return Path(args.message).open("rb")
    if sys.stdin is None:
        raise InputError("--in - reads standard input, which is closed")
    return nullcontext(sys.stdin.buffer)


def check_set(args: argparse.Namespace, key_set: int) -> None:
    if args.set not in (None, key_set):
        raise InputError(f"{args.key} is an ML-DSA-{key_set} key, but --set is {args.set}")
