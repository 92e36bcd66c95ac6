"""Build the target firmware, or find it in the cache."""

import argparse
from pathlib import Path

import hushsign
from hushsign.cli import options
from hushsign.cli.status import Exit, report
from hushsign.files import check_output, output_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="copy target.elf and target.hex into this folder"
    )
    options.add_force_option(parser)
    options.add_common_options(parser)


def run(args: argparse.Namespace) -> Exit:
    firmware = hushsign.build(
        args.set,
        shares=args.shares,
        profile=args.profile,
        board=args.board,
        memory=args.memory,
        nonce=args.nonce,
    )
    images = {"elf": firmware.elf, "hex": firmware.hex}
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
        copies = {kind: args.out / image.name for kind, image in images.items()}
        for copy in copies.values():
            check_output(copy, overwrite=args.force)
        for kind, copy in copies.items():
            with output_file(copy, overwrite=args.force) as stream:
                stream.write(images[kind].read_bytes())
        images = copies
    report(
        args,
        f"{firmware.config}, build {firmware.build_id}\n{images['elf']}\n{images['hex']}",
        {"config": vars(firmware.config), "build_id": firmware.build_id, **images},
    )
    return Exit.OK
