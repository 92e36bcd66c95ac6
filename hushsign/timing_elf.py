"""Times a function of any Cortex-M executable under the cycle model."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from hushsign.analysis.cycles.measurement import FunctionCycles, Sample
from hushsign.analysis.cycles.report import CallTiming
from hushsign.capture.emulator.harness import Result, load_harness, suggestion
from hushsign.capture.emulator.rng import DEFAULT_RNG_CYCLES
from hushsign.capture.errors import InputError

MAX_REPEAT = 1_000_000

_GUARD = b"\xa5" * 4096
_WORD_SUFFIX = ".word"

Call = Sequence[str | int]
"""A symbol and its arguments."""


def bench_elf(
    elf: str | PathLike[str],
    call: Call,
    *,
    buffers: Mapping[str, bytes] | None = None,
    setup: Iterable[Call] = (),
    repeat: int = 1,
    rng_cycles: int = DEFAULT_RNG_CYCLES,
) -> CallTiming:
    """Make each call of `setup` once, then time `call`, `repeat` times on the same memory.

    An argument is an integer, the name of a buffer or of a symbol, for its address, or
    "NAME.word", for the word stored there when the call is made.
    """
    if not 1 <= repeat <= MAX_REPEAT:
        raise InputError(f"a call can be repeated 1 to {MAX_REPEAT:,} times, not {repeat}")
    program = _Program(Path(elf), buffers or {}, rng_cycles)
    setup = list(setup)
    for planned in (*setup, call):
        program.check(planned)
    for earlier in setup:
        program.run(earlier)
    totals: dict[str, NDArray[np.int64]] = defaultdict(lambda: np.zeros(3, np.int64))
    cycles, returned, instructions, rng_words, stack = [], [], 0, 0, 0
    for _ in tqdm(range(repeat), "calling", leave=False, disable=None, delay=1):
        value, profile = program.run(call)
        cycles.append(profile.cycles)
        returned.append(value - (value >> 31 << 32))
        instructions += profile.instructions
        rng_words += profile.rng_words
        stack = max(stack, profile.peak_stack)
        for name, cost in profile.functions.items():
            totals[name] += cost
    return CallTiming(
        symbol=str(call[0]),
        cpu=program.image.cpu,
        sample=Sample(cycles),
        returned=returned,
        instructions=instructions,
        rng_words=rng_words,
        peak_stack=stack,
        functions=[FunctionCycles(name, *cost.tolist()) for name, cost in totals.items()],
        buffers=program.read_buffers(),
    )


class _Program:
    """An executable with named buffers, each followed by a guard that shows an overrun."""

    def __init__(self, elf: Path, buffers: Mapping[str, bytes], rng_cycles: int) -> None:
        self._harness = load_harness(elf, rng_cycles)
        self._machine = self._harness.machine
        self.image = self._machine.image
        for name in buffers:
            if not name.isidentifier():
                raise InputError(f"a buffer's name must be an identifier, not {name!r}")
        self._buffers = {
            name: (self._harness.allocate(data + _GUARD), len(data))
            for name, data in buffers.items()
        }

    def check(self, call: Call) -> None:
        """Refuse a wrong symbol or argument before anything has run."""
        if isinstance(call, str) or not call:
            raise InputError("a call is a list: the symbol, then its arguments")
        self._harness.require_function(str(call[0]))
        for argument in call[1:]:
            self._word(argument)

    def run(self, call: Call) -> Result:
        result = self._harness.call(str(call[0]), *map(self._word, call[1:]))
        for name, (address, size) in self._buffers.items():
            if self._machine.read(address + size, len(_GUARD)) != _GUARD:
                raise InputError(f"{call[0]} wrote past the {size:,} bytes of the buffer {name}")
        return result

    def read_buffers(self) -> dict[str, bytes]:
        return {name: self._machine.read(*place) for name, place in self._buffers.items()}

    def _word(self, argument: str | int) -> int:
        if isinstance(argument, int):
            if not -(1 << 31) <= argument < 1 << 32:
                raise InputError(f"{argument} does not fit 32 bits")
            return argument
        if number := re.fullmatch(r"-?(0x[0-9a-f]+)|-?[0-9]+", argument, re.IGNORECASE):
            return self._word(int(argument, 16 if number[1] else 10))
        if argument.endswith(_WORD_SUFFIX):
            address = self._address(argument.removesuffix(_WORD_SUFFIX))
            return int.from_bytes(self._machine.read(address, 4), "little")
        return self._address(argument)

    def _address(self, name: str) -> int:
        if name in self._buffers:
            return self._buffers[name][0]
        if name not in self.image.symbols:
            hint = suggestion(name, self._buffers)
            raise InputError(f"the argument {name!r} is no integer, buffer or symbol{hint}")
        address = self.image.symbol(name).address
        return address | self._harness.is_code(address)  # a pointer to Thumb code is odd
