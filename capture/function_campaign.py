"""A fixed-against-random campaign on one function of a user's executable or source file."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.batches import pieces, seeded
from hushsign.capture.campaign import ReplayCampaign, site_table
from hushsign.capture.emulator.harness import Harness
from hushsign.capture.errors import InputError
from hushsign.capture.experiment import balanced_labels, check_plan
from hushsign.capture.function_arguments import Argument, Masks, Shares
from hushsign.capture.leakage import Replay, Violation
from hushsign.capture.leakage.records import Place
from hushsign.capture.toolchain import CROSS_COMPILER, run_tool
from hushsign.capture.validation import require_choice, require_integer

SOURCE_SUFFIXES = (".c", ".S", ".s")
CPU_FLAGS = {
    "cortex-m4f": ("-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"),
    "cortex-m4": ("-mcpu=cortex-m4", "-mfloat-abi=soft"),
    "cortex-m3": ("-mcpu=cortex-m3", "-mfloat-abi=soft"),
}
_BLOCK = 512
_GUARD = b"\xa5" * 64
_LABELS, _INPUTS, _PROBES = range(3)
_PROBE_TRACES, _PROBE_SAMPLES = 16, 1 << 21
MAX_ARGUMENTS = 256


def compile_function(source: Path, symbol: str, cpu: str, flags: Sequence[str], elf: Path) -> None:
    """Link `symbol` and what it uses, with no start-up code. `flags` come last, so they win."""
    require_choice("processor", cpu, CPU_FLAGS)
    command = [CROSS_COMPILER, "-mthumb", *CPU_FLAGS[cpu], "-O2", "-g", "-ffunction-sections"]
    command += ["-nostartfiles", "-specs=nano.specs", "-specs=nosys.specs", "-e", symbol]
    command += ["-Wl,--gc-sections,-n,-Ttext=0x08000000,-Tdata=0x20000000"]
    command += [f"-Wl,--require-defined={symbol}", "-o", str(elf), str(source.absolute())]
    run_tool([*command, *flags], Path.cwd(), source)


class _Drawn(NamedTuple):
    """An argument or variable that is fresh in every trace."""

    name: str
    content: Masks
    places: Sequence[Place]

    def rows(self, words: NDArray[np.uint32]) -> dict[Place, NDArray[np.uint8]]:
        dtype = "<u4" if self.content.by_value else f"<u{self.content.bits // 8}"
        parts = np.hsplit(words, len(self.places))
        encoded = (np.ascontiguousarray(part, dtype).view(np.uint8) for part in parts)
        return dict(zip(self.places, encoded, strict=True))


class FunctionCampaign(ReplayCampaign):
    """Every trace starts from the same memory, with fresh shares and masks written over it."""

    def __init__(
        self,
        harness: Harness,
        symbol: str,
        arguments: Sequence[Argument],
        variables: Mapping[str, Argument],
        *,
        traces: int,
        seed: int,
        workers: int | None,
    ) -> None:
        check_plan(traces, seed)
        self._seed, self._harness = seed, harness
        super().__init__(balanced_labels(traces, seeded(self._seed, _LABELS)), _BLOCK, workers)
        self._drawn: list[_Drawn] = []
        self._buffers: list[tuple[int, int, int]] = []
        for name, content in variables.items():
            self._set_variable(name, content)
        self._enter(symbol, arguments)
        self.replay = Replay(harness.machine.snapshot(), seed=seed, triggered=False)
        self._first = self.inputs(range(1))
        guards = {end: len(_GUARD) for _, _, end in self._buffers}
        self.reference = self.replay.record(self._first, outputs=guards)
        for position, size, end in self._buffers:
            if self.reference.outputs[end] != _GUARD:
                raise InputError(f"{symbol} wrote past the {size:,} bytes of argument {position}")
        self.replay.check_against_board(self._first)
        self.samples = len(self.reference.samples)
        self.sites = site_table(self.replay, self.reference)

    def inputs(self, traces: range) -> dict[Place, NDArray[np.uint8]]:
        first = traces.start - traces.start % _BLOCK
        rng, labels = seeded(self._seed, _INPUTS, first), self.labels[first : first + _BLOCK]
        rows: dict[Place, NDArray[np.uint8]] = {}
        for drawn in self._drawn:
            words = drawn.content.draw(rng, labels)
            rows |= drawn.rows(words[traces.start - first : traces.stop - first])
        return rows

    def unread_secrets(self) -> list[str]:
        """The secrets that change no sample. A test would pass them whatever the function does."""
        rng, random_class = seeded(self._seed, _PROBES), np.ones(_PROBE_TRACES, np.uint8)

        def draw(drawn: _Drawn) -> dict[Place, NDArray[np.uint8]]:
            return drawn.rows(drawn.content.draw(rng, random_class))

        inputs = {place: rows for drawn in self._drawn for place, rows in draw(drawn).items()}
        unread = [drawn for drawn in self._drawn if isinstance(drawn.content, Shares)]
        for window in pieces(range(self.samples), _PROBE_SAMPLES):
            trace = partial(self.replay.traces, self.reference, window=window)
            before = trace(inputs)
            unread = [each for each in unread if (trace(inputs | draw(each)) == before).all()]
            if not unread:
                break
        return [drawn.name for drawn in unread]

    def timing_violations(self) -> list[Violation]:
        """Where a share or a mask steers the first trace."""
        secrets = [(place, 0, rows.shape[1]) for place, rows in self._first.items()]
        return self.replay.check_constant_time(self._first, secrets)

    def _enter(self, symbol: str, arguments: Sequence[Argument]) -> None:
        words: list[int] = []
        by_value = []
        for position, argument in enumerate(arguments, 1):
            if isinstance(argument, Masks) and argument.by_value:
                by_value.append((position, argument, len(words)))
                words += [0] * argument.words
            elif isinstance(argument, Masks):
                words.append(self._allocate(position, bytes(argument.size)))
                self._drawn.append(_Drawn(f"argument {position}", argument, [words[-1]]))
            elif isinstance(argument, bytes | bytearray):
                words.append(self._allocate(position, bytes(argument)))
            elif isinstance(argument, int | np.integer) and -(1 << 31) <= argument < 1 << 32:
                words.append(int(argument))
            else:
                raise InputError(
                    f"argument {position} must be Shares, Masks, bytes or a 32-bit integer"
                )
        require_integer("the number of argument words", len(words), 0, MAX_ARGUMENTS)
        places, machine = self._harness.pass_arguments(words), self._harness.machine
        machine.enter(machine.image.symbol(symbol).address)
        for position, argument, first in by_value:
            own_places = places[first : first + argument.words]
            self._drawn.append(_Drawn(f"argument {position}", argument, own_places))

    def _allocate(self, position: int, content: bytes) -> int:
        address = self._harness.allocate(content + _GUARD)
        self._buffers.append((position, len(content), address + len(content)))
        return address

    def _set_variable(self, name: str, content: Argument) -> None:
        variable = self._harness.machine.image.symbol(name)
        if not isinstance(content, Masks | bytes) or getattr(content, "by_value", False):
            raise InputError(f"the variable {name} takes bytes, or Shares or Masks not by value")
        size = content.size if isinstance(content, Masks) else len(content)
        if size > variable.size:
            raise InputError(f"the variable {name} holds {variable.size:,} bytes, not {size:,}")
        if isinstance(content, Masks):
            self._drawn.append(_Drawn(f"the variable {name}", content, [variable.address]))
        else:
            self._harness.machine.write(variable.address, content)
