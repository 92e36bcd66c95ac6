"""Verify a signature on the target."""

import argparse
from pathlib import Path

import hushsign
from hushsign.capture.config import SETS
from hushsign.cli import options
from hushsign.cli.inputs import check_mu_stands_alone, check_set, open_message
from hushsign.cli.status import Exit, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_public_key_option(parser)
    options.add_message_options(parser)
    parser.add_argument("--sig", type=Path, required=True, help="signature (raw FIPS 204 bytes)")
    options.add_common_options(parser, set_from_key=True)


def run(args: argparse.Namespace) -> Exit:
    check_mu_stands_alone(args)
    key = hushsign.load_public_key(args.key)
    check_set(args, key.set)
    length = SETS[key.set].signature
    with args.sig.open("rb") as signature_file:
        signature = signature_file.read(length + 1)
    valid = _verify(args, key, signature)

    if valid:
        reason = None
    elif len(signature) != length:
        reason = f"it is not {length} bytes long, as a raw ML-DSA-{key.set} signature is"
    elif args.mu is not None:
        reason = "it does not match this key and mu"
    else:
        mode = f"HashML-DSA with {args.prehash}" if args.prehash else "pure ML-DSA"
        reason = f"it does not match this key, message and context, as {mode}"
    text = "valid signature" if valid else f"invalid signature: {reason}"
    report(args, text, {"set": key.set, "valid": valid, "reason": reason})
    return Exit.OK if valid else Exit.FINDING


def _verify(args: argparse.Namespace, key: "hushsign.PublicKey", signature: bytes) -> bool:
    target = options.target_from(args)
    if args.mu is not None:
        return hushsign.verify_mu(key, args.mu, signature, **target)
    with open_message(args) as message:
        return hushsign.verify(
            key, message, signature, context=args.context, prehash=args.prehash, **target
        )
