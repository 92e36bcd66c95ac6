"""Recover a key of the lab's own from traces; exit 1 if every attacked coefficient is right.

cpa attacks plain; template attacks plain or leveled; higher-order attacks masked or hardened.
"""

import argparse
from pathlib import Path
from typing import Any

import hushsign
from hushsign.capture.config import Config
from hushsign.capture.errors import InputError
from hushsign.cli import options
from hushsign.cli.status import Exit, report
from hushsign.files import check_output, output_file

_PLOT_FORMATS = ("png", "svg", "pdf")
_CAPTURE_OPTIONS = ("traces", "profiling_traces", "polynomials", "noise", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="ATTACK|FOLDER", help="cpa, template, higher-order, or what --out wrote"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", help="keep the traces and their public data there"
    )
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the success rate: .png, .svg or .pdf"
    )
    options.add_force_option(parser)
    count = options.integer(1)
    group = parser.add_argument_group("traces")
    group.add_argument("--traces", type=count, metavar="N", help="signatures of the target key")
    group.add_argument("--profiling-traces", type=count, metavar="N", help="of another key")
    group.add_argument(
        "--polynomials", type=count, metavar="N", help="how many of s1's (default: all)"
    )
    group.add_argument(
        "--noise", type=float, metavar="SIGMA", help="on emulated samples, in bits (default: 2)"
    )
    group.add_argument("--seed", type=options.integer(0), help="decides the keys (default: 0)")
    group = parser.add_argument_group("controls, which must fail")
    group.add_argument("--order", type=count, metavar="K", help="combine only K shares")
    group.add_argument(
        "--wrong-challenges", action="store_true", help="give the attack reversed challenges"
    )
    options.add_common_options(parser, profile_from_attack=True)


def run(args: argparse.Namespace) -> Exit:
    if args.plot:
        if args.plot.suffix[1:].lower() not in _PLOT_FORMATS:
            raise InputError(f"{args.plot}: a plot's name must end in .png, .svg or .pdf")
        check_output(args.plot, overwrite=args.force)
    given: Any = {
        name: vars(args)[name] for name in _CAPTURE_OPTIONS if vars(args)[name] is not None
    }
    if args.hardware:
        given["hardware"] = True
    source, config = args.source, _config(args)
    if args.out:
        hushsign.capture_attack(source, args.out, config, **given)
        source, config, given = args.out, None, {}
    result = hushsign.attack(
        source, config, order=args.order, wrong_challenges=args.wrong_challenges, **given
    )
    report(args, str(result), result.to_dict())
    if args.plot:
        with output_file(args.plot, overwrite=args.force) as image:
            result.plot().savefig(image, format=args.plot.suffix[1:].lower())
    return Exit.FINDING if result.recovered else Exit.OK


def _config(args: argparse.Namespace) -> Config | None:
    """None for a folder, unless the user chose firmware, which is then refused."""
    from hushsign.capture.attacks.routines import ROUTINES

    chosen = args.profile is not None
    if args.source in ROUTINES:
        args.profile, chosen = args.profile or ROUTINES[args.source].profiles[0], True
    args.profile = args.profile or Config.profile
    config = options.config_from(args)
    return config if chosen or config != Config() else None
