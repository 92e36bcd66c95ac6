"""Verify a signature on the target."""

import argparse
from pathlib import Path

import hushsign
from hushsign.capture.config import SETS
from hushsign.cli import options
from hushsign.cli.inputs import check_inputs, open_message
from hushsign.cli.status import Exit, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_public_key_option(parser)
    options.add_message_options(parser)
    parser.add_argument("--sig", type=Path, required=True, help="signature (raw FIPS 204 bytes)")
    options.add_common_options(parser, set_from_key=True)


def run(args: argparse.Namespace) -> Exit:
    # Here, to keep NumPy out of --help.
    from hushsign.capture.keys.signature import MAX_SIGNATURE_FILE_BYTES, explain_length

    check_inputs(args, {"--key": args.key, "--sig": args.sig})
    key = hushsign.load_public_key(args.key, args.set)
    with args.sig.open("rb") as signature_file:
        signature = signature_file.read(MAX_SIGNATURE_FILE_BYTES)

    if _verify(args, key, signature):
        reason = None
    elif len(signature) != SETS[key.set].signature:
        reason = explain_length(signature, key.set)
    else:
        reason = _explain_mismatch(args, key)
    text = f"invalid signature: {reason}" if reason else "valid signature"
    report(args, text, {"set": key.set, "valid": not reason, "reason": reason})
    return Exit.FINDING if reason else Exit.OK


def _explain_mismatch(args: argparse.Namespace, key: "hushsign.PublicKey") -> str:
    mode = f"HashML-DSA with {args.prehash}" if args.prehash else "pure ML-DSA"
    signed = " and mu" if args.mu else f", message and context, as {mode}"
    reason = f"it does not match this key{signed}"
    if key.bare:
        # Round 3's other signatures are shorter than ML-DSA's, and are named by their length.
        older = "round-3 Dilithium or the 2023 draft" if key.set == 44 else "the 2023 draft"
        reason += f"; or the raw key is from {older}, whose keys look the same"
    return reason


def _verify(args: argparse.Namespace, key: "hushsign.PublicKey", signature: bytes) -> bool:
    target = options.target_from(args)
    if args.mu is not None:
        return hushsign.verify_mu(key, args.mu, signature, **target)
    with open_message(args) as message:
        return hushsign.verify(
            key, message, signature, context=args.context, prehash=args.prehash, **target
        )
