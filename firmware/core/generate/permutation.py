"""Prints hs_keccak_permute for ARMv7-M.

No round spends an instruction on a rotation: a word is stored with its rotation pending, and the
barrel shifter applies it at the next use. The first round reads the caller's state and the last
writes it. In between, a loop of two rounds alternates between two copies on the stack, which
leaves all fourteen registers free. Loads come in bursts, where all but the first take one cycle.

With --compact the second copy is the caller's state: 200 bytes less stack, for one register.
"""

import sys
from collections.abc import Iterable
from typing import NamedTuple

from .lanes import COLUMNS, POSITIONS, Column, Position, effect_sources, rho_pi_source
from .thumb import REGISTERS, Word, combine, emit, function, label, realign, word_at


class Buffer(NamedTuple):
    """Fifty words of state. At rest, none has a rotation pending."""

    base: str
    start: int
    at_rest: bool = False

    def address(self, position: Position) -> str:
        return word_at(self.base, self.start + POSITIONS.index(position))


# The frame, in words: the copies, a slot for each of theta's effects, and three pointers.
COMPACT = "--compact" in sys.argv[1:]
FIRST_COPY, CALLER = Buffer("sp", 0), Buffer("r0", 0, at_rest=True)
SECOND_COPY, SPILLS = (Buffer("r0", 0), 50) if COMPACT else (Buffer("sp", 50), 100)
CONSTANTS, LOOP_END, STATE = (word_at("sp", SPILLS + slot) for slot in (10, 11, 12))
FRAME_BYTES = 4 * (SPILLS + 13)

# Chi's rows as (y, half), in an order that needs few reloads of theta's effects.
ROWS = [(1, 0), (2, 1), (4, 0), (3, 1), (3, 0), (1, 1), (4, 1), (2, 0), (0, 0), (0, 1)]
# The last row stays in these registers, where it starts the next round's parities.
CARRIED = REGISTERS[1:6]

Rotations = dict[Position, int]


def steady_rotation(x: int, half: int) -> int:
    """The pending rotation of word (x, 0, half), which every round reproduces.

    It is inherited along the row from lane (0, 0), which rho never rotates: from a word to its
    column's parity, to the next column's effect, to the next word.
    """
    if x == 0:
        return 0
    (_, _, source_half), bits = rho_pi_source(x, 0, half)
    return (steady_rotation(x - 1, source_half) - bits) % 32


def effects_of(y: int, half: int) -> list[Column]:
    """The effects that a row of chi needs."""
    return [(x, h) for (x, _, h), _ in (rho_pi_source(x, y, half) for x in range(5))]


class Round:
    """Emits one round. Its constant is `constant_index` pairs past the pointer in the frame."""

    def __init__(self, source: Buffer, target: Buffer, constant_index: int) -> None:
        self.source, self.target, self.constant_index = source, target, constant_index
        self.free = [name for name in REGISTERS if name not in (source.base, target.base)]
        self.effects: dict[Column, Word] = {}
        self.spilled: dict[Column, int] = {}  # each with its pending rotation
        self.before: Rotations = {}
        self.after: Rotations = {}

    def take(self, among: Iterable[str] = REGISTERS) -> str:
        register = next(name for name in among if name in self.free)
        self.free.remove(register)
        return register

    def release(self, *words: Word) -> None:
        self.free += [word.register for word in words]

    def load(self, address: str, rotation: int = 0, among: Iterable[str] = REGISTERS) -> Word:
        word = Word(self.take(among), rotation)
        emit("ldr", word.register, address)
        return word

    def load_state(self, position: Position, among: Iterable[str] = REGISTERS) -> Word:
        return self.load(self.source.address(position), self.before[position], among)

    def run(self, before: Rotations) -> Rotations:
        """Takes and returns the pending rotations of the state."""
        self.before = before
        self.theta_effects(self.parities())
        for index in range(len(ROWS)):
            self.row(ROWS[index:])
        return self.after

    def parities(self) -> dict[Column, Word]:
        sums: dict[Column, Word] = {}
        waiting = [(x, y, half) for x, half in reversed(COLUMNS) for y in range(5)]
        if not self.source.at_rest:
            y, half = ROWS[-1]
            for x, register in enumerate(CARRIED):
                sums[x, half] = Word(self.take([register]), self.before[x, y, half])
                waiting.remove((x, y, half))
        while waiting:
            burst, waiting = waiting[: len(self.free)], waiting[len(self.free) :]
            for (x, _, half), word in [(position, self.load_state(position)) for position in burst]:
                if (x, half) in sums:
                    sums[x, half] = combine("eor", sums[x, half].register, sums[x, half], word)
                    self.release(word)
                else:
                    sums[x, half] = word
        return sums

    def theta_effects(self, parities: dict[Column, Word]) -> None:
        """Effects that share a parity follow each other, so registers are freed as they fill."""
        waiting = [(2 * step % 5, step % 2) for step in range(10)]
        while waiting:
            x, half = waiting.pop(0)
            left, right = sources = effect_sources(x, half)
            needed = {source for column in waiting for source in effect_sources(*column)}
            self.release(*(parities[source] for source in sources if source not in needed))
            shifted = parities[right].rotated_left(1 - half)
            effect = combine("eor", self.take(), parities[left], shifted)
            self.effects[x, half] = realign(effect, steady_rotation(*left))

    def make_room(self, registers: int, rows: list[tuple[int, int]]) -> None:
        """Evicts the effects whose next use is furthest away."""
        uses = [column for row in rows for column in effects_of(*row)]
        while len(self.free) < registers:
            column = max(self.effects, key=uses.index)
            effect = self.effects.pop(column)
            if column not in self.spilled:
                emit("str", effect.register, word_at("sp", SPILLS + COLUMNS.index(column)))
                self.spilled[column] = effect.rotation
            self.release(effect)

    def row(self, rows: list[tuple[int, int]]) -> None:
        """Theta, rho, pi, chi and iota for the first of the remaining rows."""
        y, half = rows[0]
        is_carried = len(rows) == 1 and not self.target.at_rest
        kept_clear = [name for name in REGISTERS if not (is_carried and name in CARRIED)]
        missing = [column for column in effects_of(y, half) if column not in self.effects]
        self.make_room(5 + len(missing) + (y == 0), rows)

        constant = self.load(CONSTANTS, among=kept_clear) if y == 0 else None
        for column in missing:
            address = word_at("sp", SPILLS + COLUMNS.index(column))
            self.effects[column] = self.load(address, self.spilled[column])
        sources = [rho_pi_source(x, y, half) for x in range(5)]
        words = [self.load_state(position, CARRIED + REGISTERS) for position, _ in sources]
        if constant:
            address = word_at(constant.register, 2 * self.constant_index + half)
            emit("ldr", constant.register, address)

        needed = {column for row in rows[1:] for column in effects_of(*row)}
        inputs = []
        for word, ((x, source_y, source_half), bits) in zip(words, sources, strict=True):
            effect = self.effects[x, source_half]
            self.release(word)
            if (x, source_half) not in needed:
                self.release(self.effects.pop((x, source_half)))
            operands = (word, effect) if (x, source_y) == (0, 0) else (effect, word)
            inputs.append(combine("eor", self.take(kept_clear), *operands).rotated_left(bits))

        self.make_room(1, rows[1:])
        for x in range(5):
            register = self.take([CARRIED[x]] if is_carried else REGISTERS)
            word = combine("bic", register, inputs[(x + 2) % 5], inputs[(x + 1) % 5])
            word = combine("eor", register, inputs[x], word)
            if constant and x == 0:
                word = combine("eor", register, word, constant)
                self.release(constant)
            if self.target.at_rest:
                word = realign(word)
            emit("str", register, self.target.address((x, y, half)))
            self.after[x, y, half] = word.rotation
            self.release(word)
        self.release(*inputs)


def main() -> None:
    with function("hs_keccak_permute"):
        emit("push", "{r4-r11, lr}")
        emit("sub", "sp", f"#{FRAME_BYTES}")
        emit("load_constant", "r1", "hs_keccak_round_constants")
        emit("add", "r2", "r1", f"#{8 * 22}")
        for register, slot in (("r0", STATE), ("r1", CONSTANTS), ("r2", LOOP_END)):
            emit("str", register, slot)
        steady = Round(CALLER, FIRST_COPY, 0).run(dict.fromkeys(POSITIONS, 0))

        emit(".balign", "4")
        label(".Ltwo_rounds")
        for index, (source, target) in enumerate(
            [(FIRST_COPY, SECOND_COPY), (SECOND_COPY, FIRST_COPY)], start=1
        ):
            if Round(source, target, index).run(steady) != steady:
                raise AssertionError("the pending rotations must repeat from round to round")
        emit("ldr", "r6", CONSTANTS)
        emit("ldr", "r7", LOOP_END)
        emit("adds", "r6", "#16")
        emit("str", "r6", CONSTANTS)
        emit("cmp", "r6", "r7")
        emit("bne", ".Ltwo_rounds")

        emit("ldr", "r0", STATE)
        Round(FIRST_COPY, CALLER, 1).run(steady)
        emit("add", "sp", f"#{FRAME_BYTES}")
        emit("pop", "{r4-r11, pc}")


if __name__ == "__main__":
    main()
