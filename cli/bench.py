"""Count cycles, memory and random words by share count, beside published figures.

With --elf and --call, time a function of any Cortex-M executable instead.
"""

import argparse
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import hushsign
from hushsign.capture.errors import InputError
from hushsign.cli import options
from hushsign.cli.status import Exit, report
from hushsign.files import check_distinct, check_output, output_file

if TYPE_CHECKING:
    from hushsign.analysis.cycles.report import Benchmark, CallTiming

_MAX_BUFFER_BYTES = 1 << 20
_SIGNER_OPTIONS = (
    *("set", "shares", "profile", "board", "memory", "nonce", "hardware"),
    *("signatures", "control", "expanded_key", "plot", "latency_plot"),
)
_ELF_OPTIONS = ("call", "setup", "buffer", "repeat", "rng_cycles")
_ELF_HELP = (
    "An ARG is an integer, the name of a buffer or symbol (its address), or NAME.word (the 32-bit "
    "word stored there). No start-up code runs; variables are initialised."
)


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
    parser.add_argument(
        "--expanded-key", action="store_true", help="sign with the matrix A already stored"
    )
    parser.add_argument(
        "--functions",
        type=options.integer(0),
        default=10,
        metavar="N",
        help="list the N costliest functions (default: %(default)s); CSV and JSON have all",
    )
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write one figure a row")
    parser.add_argument("--plot", type=_png, metavar="FILE.png", help="plot cost against order")
    parser.add_argument(
        "--latency-plot", type=_png, metavar="FILE.png", help="plot the latency distribution"
    )
    options.add_force_option(parser)
    options.add_common_options(parser, share_list=True)
    _add_elf_arguments(parser)


def _add_elf_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("timing any Cortex-M code", _ELF_HELP)
    call = ("SYMBOL", "ARG")
    group.add_argument("--elf", type=Path, metavar="FILE", help="a linked executable with symbols")
    group.add_argument("--call", nargs="+", action="append", metavar=call, help="the call to time")
    group.add_argument(
        "--setup", nargs="+", action="append", metavar=call, help="a call to make first; repeatable"
    )
    group.add_argument(
        "--buffer",
        action="append",
        metavar="NAME=DATA",
        help="memory for the calls: SIZE zero bytes, random:SIZE, hex:DIGITS or @FILE; repeatable",
    )
    group.add_argument(
        "--repeat", type=options.integer(1), default=1, metavar="N", help="time the call N times"
    )
    group.add_argument(
        "--rng-cycles",
        type=options.integer(0),
        default=53,
        metavar="N",
        help="cycles for each word of the STM32's RNG (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> Exit:
    if args.elf:
        _refuse(args, _SIGNER_OPTIONS, "does not apply to --elf")
    else:
        _refuse(args, _ELF_OPTIONS, "needs --elf FILE")
    if args.latency_plot and args.hardware and not args.signatures:
        raise InputError("on hardware, --latency-plot needs --signatures N")
    named = {"--csv": args.csv, "--plot": args.plot, "--latency-plot": args.latency_plot}
    outputs = {name: path for name, path in named.items() if path}
    check_distinct(outputs | ({"--elf": args.elf} if args.elf else {}))
    for path in outputs.values():
        check_output(path, overwrite=args.force)

    result = _time_call(args) if args.elf else _time_signer(args)
    if args.csv:
        with output_file(args.csv, overwrite=args.force) as stream:
            stream.write(result.to_csv().encode())
    report(args, result.text(args.functions), result.to_dict())
    return Exit.OK


def _refuse(args: argparse.Namespace, names: tuple[str, ...], reason: str) -> None:
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    defaults = parser.parse_args([])
    for name in names:
        if getattr(args, name) != getattr(defaults, name):
            raise InputError(f"--{name.replace('_', '-')} {reason}")


def _time_signer(args: argparse.Namespace) -> "Benchmark":
    benchmark = hushsign.bench(
        args.set,
        shares=args.shares,
        profile=args.profile,
        board=args.board,
        memory=args.memory,
        nonce=args.nonce,
        control=args.control,
        expanded_key=args.expanded_key,
        hardware=args.hardware,
        signatures=args.signatures,
    )
    if args.plot or args.latency_plot:
        from hushsign.analysis.cycles.plot import plot_cycles, plot_latency

        for path, plot in ((args.plot, plot_cycles), (args.latency_plot, plot_latency)):
            if path:
                with output_file(path, overwrite=args.force) as stream:
                    plot(benchmark, stream)
    return benchmark


def _time_call(args: argparse.Namespace) -> "CallTiming":
    if len(args.call or ()) != 1:
        raise InputError("--elf needs exactly one --call SYMBOL; --setup makes calls before it")
    buffers = {}
    for text in args.buffer or ():
        name, _, data = text.partition("=")
        if name in buffers:
            raise InputError(f"--buffer {name} is given twice")
        buffers[name] = _buffer(name, data)
    return hushsign.bench_elf(
        args.elf,
        args.call[0],
        buffers=buffers,
        setup=args.setup or (),
        repeat=args.repeat,
        rng_cycles=args.rng_cycles,
    )


def _buffer(name: str, data: str) -> bytes:
    """Random bytes depend on the name alone, so that a run can be repeated."""
    size = options.integer(1, _MAX_BUFFER_BYTES)
    try:
        if data.startswith("random:"):
            return hashlib.shake_256(name.encode()).digest(size(data.removeprefix("random:")))
        if data.startswith("hex:"):
            content = bytes.fromhex(data.removeprefix("hex:"))
        elif data.startswith("@"):
            with Path(data.removeprefix("@")).open("rb") as stream:
                content = stream.read(_MAX_BUFFER_BYTES + 1)
        else:
            content = bytes(size(data))
        size(str(len(content)))
    except (argparse.ArgumentTypeError, ValueError):
        raise InputError(
            f"--buffer {name} needs =SIZE, =random:SIZE, =hex:DIGITS or =@FILE, "
            f"of 1 to {_MAX_BUFFER_BYTES:,} bytes"
        ) from None
    return content


def _png(text: str) -> Path:
    if Path(text).suffix.lower() != ".png":
        raise argparse.ArgumentTypeError(f"expected a name that ends in .png, not {text!r}")
    return Path(text)
