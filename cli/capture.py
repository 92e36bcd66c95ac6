"""Record fixed-against-random traces of an operation in a new Zarr store."""

import argparse
from pathlib import Path

import hushsign
from hushsign.cli.experiment_options import OPERATIONS_HELP, add_experiment_options, experiment_from
from hushsign.cli.status import Exit, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("operation", metavar="OPERATION", help=OPERATIONS_HELP)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="STORE", help="a folder that does not exist yet"
    )
    parser.add_argument(
        "--resume", action="store_true", help="complete STORE if it exists, under the same options"
    )
    add_experiment_options(parser)


def run(args: argparse.Namespace) -> Exit:
    config, given = experiment_from(args)
    stored = hushsign.capture_traces(
        args.operation, args.out, config, window=args.window, resume=args.resume, **given
    )
    size = f"{stored['traces']:,} traces of {len(range(*stored['window'])):,} samples"
    report(args, f"{stored['title']}: {size} in {args.out}", {"store": args.out, **stored})
    return Exit.OK
