"""Verify a signature on the target."""

import argparse
from pathlib import Path

import hushsign
from hushsign.capture.config import SETS
from hushsign.cli import options
from hushsign.cli.inputs import check_set, open_message
from hushsign.cli.status import Exit, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--key",
        type=Path,
        required=True,
        metavar="PUB",
        help="public key or certificate, PEM or DER",
    )
    options.add_message_options(parser)
    parser.add_argument("--sig", type=Path, required=True, help="signature (raw FIPS 204 bytes)")
    options.add_common_options(parser, set_from_key=True)


def run(args: argparse.Namespace) -> Exit:
    key = hushsign.load_public_key(args.key)
    check_set(args, key.set)
    length = SETS[key.set].signature
    with args.sig.open("rb") as signature_file:
        signature = signature_file.read(length + 1)
    with open_message(args) as message:
        valid = hushsign.verify(
            key, message, signature, context=args.context, **options.target_from(args)
        )

    if valid:
        reason = None
    elif len(signature) != length:
        reason = f"it is not {length} bytes long, as a raw ML-DSA-{key.set} signature is"
    else:
        reason = "it does not match this key, message and context"
    text = "valid signature" if valid else f"invalid signature: {reason}"
    report(args, text, {"set": key.set, "valid": valid, "reason": reason})
    return Exit.OK if valid else Exit.FINDING
