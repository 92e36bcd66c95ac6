"""Hash a file to the message representative that sign --mu and verify --mu take."""

import argparse

import hushsign
from hushsign.cli import options
from hushsign.cli.inputs import check_inputs, open_message, warn_of_weak_prehash
from hushsign.cli.status import Exit, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_public_key_option(parser)
    options.add_message_options(parser, or_mu=False)
    options.add_json_option(parser)


def run(args: argparse.Namespace) -> Exit:
    check_inputs(args, {"--key": args.key})
    key = hushsign.load_public_key(args.key)
    with open_message(args) as message:
        mu = hushsign.compute_mu(key, message, context=args.context, prehash=args.prehash)
    warn_of_weak_prehash(args, key.set)
    report(args, mu.hex(), {"set": key.set, "mu": mu.hex()})
    return Exit.OK
