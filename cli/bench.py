"""Count cycles, memory and random words by share count, beside published figures."""

import argparse
from pathlib import Path

import hushsign
from hushsign.cli import options
from hushsign.cli.status import Exit, report
from hushsign.files import check_distinct, check_output, output_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--signatures",
        type=options.integer(2),
        default=0,
        metavar="N",
        help="check the mean against N real signatures",
    )
    parser.add_argument(
        "--control",
        choices=["rng-only"],
        help="take every mask from the RNG, as the published figures do",
    )
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write one figure a row")
    parser.add_argument("--plot", type=_png, metavar="FILE.png", help="plot cost against order")
    options.add_force_option(parser)
    options.add_common_options(parser, share_list=True)


def run(args: argparse.Namespace) -> Exit:
    outputs = {name: path for name, path in (("--csv", args.csv), ("--plot", args.plot)) if path}
    check_distinct(outputs)
    for path in outputs.values():
        check_output(path, overwrite=args.force)
    benchmark = hushsign.bench(
        args.set,
        shares=args.shares,
        profile=args.profile,
        board=args.board,
        memory=args.memory,
        control=args.control,
        hardware=args.hardware,
        signatures=args.signatures,
    )
    if args.csv:
        with output_file(args.csv, overwrite=args.force) as stream:
            stream.write(benchmark.to_csv().encode())
    if args.plot:
        from hushsign.analysis.cycles_plot import plot_cycles

        with output_file(args.plot, overwrite=args.force) as stream:
            plot_cycles(benchmark, stream)
    report(args, str(benchmark), benchmark.to_dict())
    return Exit.OK


def _png(text: str) -> Path:
    if Path(text).suffix.lower() != ".png":
        raise argparse.ArgumentTypeError(f"expected a name that ends in .png, not {text!r}")
    return Path(text)
