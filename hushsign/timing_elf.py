"""Times a function of any Cortex-M executable under the cycle model."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from hushsign.analysis.cycles.profile import CallTiming, FunctionCycles
from hushsign.analysis.cycles.sample import Sample
from hushsign.capture.emulator.harness import Result, load_harness, suggestion
from hushsign.capture.emulator.machine import PC
from hushsign.capture.emulator.rng import DEFAULT_RNG_CYCLES
from hushsign.capture.errors import EmulatorError, InputError
from hushsign.capture.validation import require_integer, require_path

MAX_REPEAT = 1_000_000
DEFAULT_PATIENCE, MAX_PATIENCE = 10**9, 10**12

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
    max_cycles: int = DEFAULT_PATIENCE,
) -> CallTiming:
    """Make each call of `setup` once, then time `call`, `repeat` times on the same memory.

    An argument is an integer, the name of a buffer or of a symbol, for its address, or
    "NAME.word", for the word stored there when the call is made. A call that has not returned
    after `max_cycles` is an error.
    """
    require_integer("the number of calls", repeat, 1, MAX_REPEAT)
    require_integer("the limit on a call's cycles", max_cycles, 1, MAX_PATIENCE)
    if not (isinstance(buffers, Mapping | None) and isinstance(setup, Iterable)):
        raise InputError("the buffers must be a dict of bytes, and the set-up a list of calls")
    program = _Program(require_path("the executable", elf), buffers or {}, rng_cycles, max_cycles)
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
        returned.append(ctypes.c_int32(value).value)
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

    def __init__(
        self, elf: Path, buffers: Mapping[str, bytes], rng_cycles: int, max_cycles: int
    ) -> None:
        self._harness, self._max_cycles = load_harness(elf, rng_cycles), max_cycles
        self._machine = self._harness.machine
        self.image = self._machine.image
        for name, data in buffers.items():
            if not (isinstance(name, str) and name.isidentifier()):
                raise InputError(f"a buffer's name must be an identifier, not {name!r}")
            if not isinstance(data, bytes | bytearray):
                raise InputError(f"the buffer {name} must be bytes, not {type(data).__name__}")
        self._buffers = {
            name: (self._harness.allocate(bytes(data) + _GUARD), len(data))
            for name, data in buffers.items()
        }

    def check(self, call: Call) -> None:
        """Refuse a wrong symbol or argument before anything has run."""
        if not isinstance(call, list | tuple) or not call:
            raise InputError("a call is a list: the symbol, then its arguments")
        symbol = str(call[0])
        self._harness.require_function(symbol)
        if (namesakes := sum(each.name == symbol for each in self.image.functions)) > 1:
            raise InputError(
                f"{namesakes} functions are named {symbol}: rename one, or call its caller"
            )
        for argument in call[1:]:
            self._word(argument)

    def run(self, call: Call) -> Result:
        words, deadline = map(self._word, call[1:]), self._machine.cycles + self._max_cycles
        try:
            result = self._harness.call(str(call[0]), *words, max_cycles=self._max_cycles)
        except EmulatorError as error:
            if self._machine.cycles >= deadline:
                error.add_note(f"it was in {self.image.locate(self._machine.register(PC))}")
                error.add_note("raise --max-cycles if it needs longer")
            raise
        for name, (address, size) in self._buffers.items():
            if self._machine.read(address + size, len(_GUARD)) != _GUARD:
                raise InputError(f"{call[0]} wrote past the {size:,} bytes of the buffer {name}")
        return result

    def read_buffers(self) -> dict[str, bytes]:
        return {name: self._machine.read(*place) for name, place in self._buffers.items()}

    def _word(self, argument: str | int) -> int:
        if not isinstance(argument, str):
            require_integer("an argument of 32 bits", argument, -(1 << 31), (1 << 32) - 1)
            return int(argument)
        if number := re.fullmatch(r"-?(0x[0-9a-f]+)|-?[0-9]{1,20}", argument, re.IGNORECASE):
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
