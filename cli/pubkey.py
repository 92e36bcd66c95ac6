"""Write the public key of a private key."""

import argparse
from pathlib import Path

import hushsign
from hushsign.cli import options
from hushsign.cli.status import Exit, report
from hushsign.files import check_distinct, output_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_private_key_option(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="PUB.pem", help="SubjectPublicKeyInfo"
    )
    options.add_set_option(parser, from_key=True)
    options.add_force_option(parser)
    options.add_json_option(parser)


def run(args: argparse.Namespace) -> Exit:
    check_distinct({"--out": args.out, "--key": args.key})
    key = hushsign.load_private_key(args.key, args.set).public_key
    with output_file(args.out, overwrite=args.force) as public_file:
        public_file.write(key.to_pem())
    text = f"ML-DSA-{key.set} public key in {args.out}"
    report(args, text, {"set": key.set, "public_key": args.out})
    return Exit.OK
