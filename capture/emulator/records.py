"""What the emulator hands out: snapshots and profiles."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hushsign.capture.chips import Chip


class Memory(NamedTuple):
    """The content of one flash or RAM region."""

    start: int
    data: bytes
    writable: bool


@dataclass(frozen=True)
class Snapshot:
    """Processor and memory between two instructions, outside any IT block."""

    elf: Path
    registers: tuple[int, ...]
    apsr: int
    fpu: tuple[int, ...]
    memory: tuple[Memory, ...] = field(repr=False)
    cpu: str
    chip: Chip


class FunctionCost(NamedTuple):
    """Modelled cycles of one function, with and without those of its callees."""

    calls: int
    inclusive: int
    exclusive: int


class Call(NamedTuple):
    """One call of a watched function, in cycles since the profile began, with r0 to r3."""

    function: str
    start: int
    end: int
    arguments: tuple[int, ...]


@dataclass
class Profile:
    """What a stretch of execution cost. Cycles are modelled; `peak_stack` is in bytes."""

    cycles: int = 0
    instructions: int = 0
    rng_words: int = 0
    peak_stack: int = 0
    functions: dict[str, FunctionCost] = field(default_factory=dict)
    calls: list[Call] = field(default_factory=list)

    def __str__(self) -> str:
        from tabulate import tabulate  # Slow to import, and seldom needed.

        rows = sorted(self.functions.items(), key=lambda item: -item[1].exclusive)
        table = tabulate(
            [(name, *cost) for name, cost in rows], ["function", *FunctionCost._fields], intfmt=","
        )
        return (
            f"{self.cycles:,} modelled cycles, {self.instructions:,} instructions, "
            f"{self.rng_words:,} RNG words, {self.peak_stack:,} bytes of stack\n{table}"
        )
