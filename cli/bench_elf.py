"""The options of `bench --elf`, which times a function of any executable."""

import argparse
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import hushsign
from hushsign.capture.errors import InputError

if TYPE_CHECKING:
    from hushsign.analysis.cycles.profile import CallTiming

_MAX_BUFFER_BYTES = 1 << 20
_HELP = (
    "An ARG is an integer, the name of a buffer or symbol (its address), or NAME.word (the 32-bit "
    "word stored there). No start-up code runs; variables are initialised."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("timing any Cortex-M3 or M4 code", _HELP)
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
    for option, meaning in (
        ("--repeat", "time the call N times"),
        ("--rng-cycles", "cycles for each word of the STM32's RNG (default: 53)"),
        ("--max-cycles", "give up on a call after N cycles (default: 1000000000)"),
    ):
        group.add_argument(option, type=int, metavar="N", help=meaning)


def input_files(args: argparse.Namespace) -> dict[str, Path]:
    """The files that will be read, by option."""
    files = {"--elf": args.elf} if args.elf else {}
    for name, data in _buffer_options(args).items():
        if data.startswith("@"):
            files[f"--buffer {name}"] = Path(data[1:])
    return files


def time_call(args: argparse.Namespace) -> "CallTiming":
    if len(args.call or ()) != 1:
        raise InputError("--elf needs exactly one --call SYMBOL; --setup makes calls before it")
    counts = {name: getattr(args, name) for name in ("repeat", "rng_cycles", "max_cycles")}
    return hushsign.bench_elf(
        args.elf,
        args.call[0],
        buffers={name: _buffer(name, data) for name, data in _buffer_options(args).items()},
        setup=args.setup or (),
        **{name: count for name, count in counts.items() if count is not None},
    )


def _buffer_options(args: argparse.Namespace) -> dict[str, str]:
    given = {}
    for text in args.buffer or ():
        name, _, data = text.partition("=")
        if name in given:
            raise InputError(f"--buffer {name} is given twice")
        given[name] = data
    return given


def _buffer(name: str, data: str) -> bytes:
    try:
        content = _content(name, data)
    except ValueError:
        content = b""
    if not 1 <= len(content) <= _MAX_BUFFER_BYTES:
        raise InputError(
            f"--buffer {name} needs =SIZE, =random:SIZE, =hex:DIGITS or =@FILE, "
            f"of 1 to {_MAX_BUFFER_BYTES:,} bytes"
        )
    return content


def _content(name: str, data: str) -> bytes:
    """Random bytes depend on the name alone, so that a run can be repeated."""
    too_many = _MAX_BUFFER_BYTES + 1
    if data.startswith("hex:"):
        return bytes.fromhex(data.removeprefix("hex:"))
    if data.startswith("@"):
        with Path(data[1:]).open("rb") as stream:
            return stream.read(too_many)
    size = min(max(int(data.removeprefix("random:")), 0), too_many)
    if data.startswith("random:"):
        return hashlib.shake_256(name.encode()).digest(size)
    return bytes(size)
