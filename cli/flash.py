"""Build the firmware, write it to the target and check that it answers."""

import argparse

import hushsign
from hushsign.cli import options
from hushsign.cli.status import Exit, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_common_options(parser)


def run(args: argparse.Namespace) -> Exit:
    identity = hushsign.flash(args.set, **options.target_from(args))
    where = "the real" if args.hardware else "an emulated"
    hint = "" if args.hardware else "; --hardware flashes a real board"
    report(
        args,
        f"{where} {identity.board} answers with build {identity.build_id}{hint}",
        {"hardware": args.hardware, **vars(identity)},
    )
    return Exit.OK
