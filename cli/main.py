"""Masked ML-DSA for the Cortex-M4, and a lab that tests it for leakage."""

import argparse
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NoReturn

from hushsign.cli.status import Exit
from hushsign.errors import HushsignError

# Each is a module of this package with `add_arguments(parser)` and `run(args) -> Exit`. Its
# docstring is its help. It imports NumPy and the like inside `run`, to keep --help quick.
COMMANDS = (
    "keygen",
    "sign",
    "verify",
    "mu",
    "bench",
    "capture",
    "tvla",
    "export",
    "leakage",
    "attack",
    "faults",
    "build",
    "flash",
    "doctor",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(Exit.ERROR, f"hushsign: error: {message} (see {self.prog} --help)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="hushsign",
        description=__doc__,
        epilog="Exit status: 0 success, 1 invalid signature, leak or dangerous fault, 2 error.",
    )
    parser.add_argument("--version", action="version", version=f"hushsign {version('hushsign')}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"hushsign.cli.{name}")
        description = module.__doc__ or ""
        command = commands.add_parser(
            name, help=description.partition("\n")[0], description=description
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines()) or type(error).__name__


def _report(summary: str, error: BaseException) -> None:
    """One line, with any advice that was attached on the way up."""
    print("; ".join([f"hushsign: {summary}", *getattr(error, "__notes__", ())]), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    try:
        return int(args.run(args))
    except BrokenPipeError:  # as after `| head`
        return Exit.ERROR
    except (HushsignError, OSError, ValueError, MemoryError) as error:
        _report(f"error: {_cause(error)}", error)
        return Exit.ERROR
    except Exception:
        # A defect of ours. Python would exit with 1, which here means a finding.
        traceback.print_exc()
        return Exit.ERROR
    except KeyboardInterrupt as interrupt:
        _report("interrupted", interrupt)
        return Exit.INTERRUPTED
