"""Generate a key pair on the target."""

import argparse
from pathlib import Path

import hushsign
from hushsign.capture.parameters import SEED_BYTES
from hushsign.cli import options
from hushsign.cli.status import Exit, report
from hushsign.files import check_distinct, check_output, output_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="KEY.pem", help="private key (PKCS#8, mode 0600)"
    )
    parser.add_argument(
        "--pub",
        type=Path,
        required=True,
        metavar="PUB.pem",
        help="public key (SubjectPublicKeyInfo)",
    )
    parser.add_argument(
        "--seed",
        type=options.hexadecimal(SEED_BYTES),
        metavar="HEX",
        help="32-byte seed, for tests (default: random)",
    )
    options.add_force_option(parser)
    options.add_common_options(parser)


def run(args: argparse.Namespace) -> Exit:
    outputs = {"--out": args.out, "--pub": args.pub}
    check_distinct(outputs)
    check_output(args.out, overwrite=args.force)
    check_output(args.pub, overwrite=args.force)
    key = hushsign.keygen(args.set, seed=args.seed, **options.target_from(args))
    with output_file(args.pub, overwrite=args.force) as public_file:
        public_file.write(key.public_key.to_pem())
        public_file.flush()
        hushsign.save_private_key(key, args.out, overwrite=args.force)
        # Only now that one exists can Key.pem and key.pem turn out to be the same file.
        check_distinct(outputs)
    report(
        args,
        f"ML-DSA-{key.set} private key in {args.out}, public key in {args.pub}",
        {"set": key.set, "private_key": args.out, "public_key": args.pub},
    )
    return Exit.OK
