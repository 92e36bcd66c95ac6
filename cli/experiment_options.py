"""Options that `capture` and `tvla` share."""

import argparse
from typing import TYPE_CHECKING, cast

from hushsign.capture.config import CONTROLS, Config
from hushsign.capture.errors import InputError
from hushsign.cli import options

if TYPE_CHECKING:
    from hushsign.lab import CaptureOptions

_RANDOM_CONTROL = "random-vs-random"
OPERATIONS_HELP = (
    "sign, keygen, keccak, ntt, sec-and, a2b, b2a, sec-leq, sec-bound-check, sec-sample-modp, "
    "sec-decompose and more (an unknown name lists them all)"
)


def add_experiment_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("traces")
    group.add_argument(
        "--traces",
        type=options.integer(1),
        metavar="N",
        help="both classes together (default: 10,000, or 2,000 for sign and keygen)",
    )
    group.add_argument(
        "--fixed",
        choices=("zero", "max", "typical"),
        help="the fixed class's secrets (default: zero, or typical for sign and keygen)",
    )
    group.add_argument(
        "--control", choices=(*CONTROLS, _RANDOM_CONTROL), help="run a control experiment"
    )
    group.add_argument("--window", type=_window, metavar="A:B", help="only samples A to B - 1")
    group.add_argument(
        "--noise", type=float, metavar="SIGMA", help="Gaussian noise on emulated samples, in bits"
    )
    group.add_argument(
        "--entropy",
        choices=("registers", "callback"),
        help="how the library reaches the RNG (default: registers)",
    )
    group.add_argument(
        "--seed", type=options.integer(0), help="decides inputs and emulated masks (default: 0)"
    )
    add_workers_option(group)
    options.add_common_options(parser)


def add_workers_option(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--workers", type=options.integer(1, 1024), metavar="N", help="threads (default: all cores)"
    )


def experiment_from(args: argparse.Namespace) -> tuple[Config, "CaptureOptions"]:
    """The firmware, and the options that the user gave."""
    names = ("traces", "fixed", "noise", "entropy", "seed", "workers")
    given = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    if args.hardware:
        given["hardware"] = True
    control = args.control
    if control == _RANDOM_CONTROL:
        if args.fixed:
            raise InputError(f"--control {_RANDOM_CONTROL} has no fixed class: leave out --fixed")
        given["fixed"], control = "random", None
    return options.config_from(args, control), cast("CaptureOptions", given)


def _window(text: str) -> range:
    try:
        first, stop = map(int, text.split(":"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected FIRST:STOP, not {text!r}") from None
    return range(first, stop)
