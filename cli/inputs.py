"""The inputs that sign, verify and mu share."""

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from hushsign.capture.errors import InputError
from hushsign.capture.message import PREHASHES
from hushsign.capture.parameters import PARAMETERS
from hushsign.files import check_distinct, check_output


def open_message(args: argparse.Namespace) -> AbstractContextManager[BinaryIO]:
    if args.message != "-":
        return Path(args.message).open("rb")
    if sys.stdin is None:
        raise InputError("--in - reads standard input, which is closed")
    return nullcontext(sys.stdin.buffer)


def check_inputs(
    args: argparse.Namespace, inputs: dict[str, Path], out: Path | None = None
) -> None:
    """Refuse options that contradict each other; `inputs` are the files besides the message."""
    if args.message is None:
        if args.context or args.prehash:
            raise InputError(
                "--mu already covers the context and the pre-hash: give them to hushsign mu"
            )
    else:
        message = Path("/dev/stdin" if args.message == "-" else args.message)
        inputs = inputs | {"--in": message}
        # A pipe that gave the key would give an empty message.
        if args.message == "-" or not message.is_file():
            check_distinct(inputs)
    if out is not None:
        for option, path in inputs.items():
            check_distinct({"--out": out, option: path})
        check_output(out, overwrite=args.force)


def warn_of_weak_prehash(args: argparse.Namespace, key_set: int) -> None:
    wanted = PARAMETERS[key_set].collision_bits
    if args.prehash and (bits := PREHASHES[args.prehash].collision_bits) < wanted:
        print(
            f"hushsign: warning: {args.prehash} resists collisions to {bits} bits, below the "
            f"{wanted} of ML-DSA-{key_set}: prefer sha512 or shake256",
            file=sys.stderr,
        )
