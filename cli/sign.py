"""Sign a file on the target."""

import argparse
from pathlib import Path

import hushsign
from hushsign.cli import options
from hushsign.cli.inputs import check_inputs, open_message, warn_of_weak_prehash
from hushsign.cli.status import Exit, report
from hushsign.files import output_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_private_key_option(parser)
    options.add_message_options(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="SIG", help="signature (raw FIPS 204 bytes)"
    )
    parser.add_argument(
        "--deterministic", action="store_true", help="sign without fresh randomness (not hedged)"
    )
    options.add_force_option(parser)
    options.add_common_options(parser, set_from_key=True)


def run(args: argparse.Namespace) -> Exit:
    check_inputs(args, {"--key": args.key}, args.out)
    key = hushsign.load_private_key(args.key, args.set)
    warn_of_weak_prehash(args, key.set)
    signature = _sign(args, key)
    with output_file(args.out, overwrite=args.force) as signature_file:
        signature_file.write(signature)
    scheme = "HashML-DSA" if args.prehash else "ML-DSA"
    text = f"{scheme}-{key.set} signature of {len(signature)} bytes in {args.out}"
    if args.nonce != "fips":
        text += (
            f"\nWith {args.nonce} nonces it verifies, but is not the bytes that FIPS 204 specifies."
        )
    report(
        args,
        text,
        {
            "set": key.set,
            "signature": args.out,
            "bytes": len(signature),
            "nonce": args.nonce,
            "standard_bytes": args.nonce == "fips",
        },
    )
    return Exit.OK


def _sign(args: argparse.Namespace, key: "hushsign.PrivateKey") -> bytes:
    target = options.target_from(args)
    if args.mu is not None:
        return hushsign.sign_mu(key, args.mu, deterministic=args.deterministic, **target)
    with open_message(args) as message:
        return hushsign.sign(
            key,
            message,
            context=args.context,
            deterministic=args.deterministic,
            prehash=args.prehash,
            **target,
        )
