"""Test an operation, or recorded traces, for leakage.

A file is .npy, .npz, .trs, .cwp, .ets or other HDF5.
"""

import argparse
from pathlib import Path

import hushsign
from hushsign.capture.errors import InputError
from hushsign.cli import options
from hushsign.cli.experiment_options import (
    OPERATIONS_HELP,
    add_experiment_options,
    add_file_options,
    experiment_from,
)
from hushsign.cli.status import Exit, report
from hushsign.files import check_distinct, check_output, output_file

_PLOT_FORMATS = ("png", "svg", "pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="OPERATION|STORE|FILE", help=OPERATIONS_HELP)
    parser.add_argument(
        "--order", type=options.integer(1, 3), default=1, metavar="K", help="test orders 1 to K"
    )
    parser.add_argument(
        "--multivariate", action="store_true", help="also test every combination of K samples"
    )
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw |t| in a .png, .svg or .pdf file"
    )
    parser.add_argument(
        "--report",
        type=Path,
        metavar="FILE.html",
        help="write the verdict, set-up, plots and annotated source as one page",
    )
    options.add_force_option(parser)
    add_file_options(parser)
    add_experiment_options(parser)


def run(args: argparse.Namespace) -> Exit:
    if args.plot:
        plot_format = args.plot.suffix[1:].lower()
        if plot_format not in _PLOT_FORMATS:
            raise InputError(f"{args.plot}: a plot's name must end in .png, .svg or .pdf")
        check_distinct({"--plot": args.plot, "the traces": Path(args.source)})
        check_output(args.plot, overwrite=args.force)
    if args.report:
        if args.report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{args.report}: a report's name must end in .html")
        check_distinct({"--report": args.report, "the traces": Path(args.source)})
        check_output(args.report, overwrite=args.force)
    config, given = experiment_from(args)
    result = hushsign.tvla(
        args.source,
        config,
        order=args.order,
        multivariate=args.multivariate,
        window=args.window,
        labels=args.labels,
        dataset=args.dataset,
        **given,
    )
    if args.plot:
        with output_file(args.plot, overwrite=args.force) as image:
            result.plot().savefig(image, format=plot_format)
    if args.report:
        hushsign.write_report(result, args.report, overwrite=args.force)
    report(args, str(result), result.to_dict())  # last, so that a closed pipe loses no file
    return Exit.FINDING if result.leak_found else Exit.OK
