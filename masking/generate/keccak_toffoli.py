"""hs_toffoli_keccak: Keccak-f[1600] on two shares, with no masks drawn inside the rounds.

Chi is five Toffoli gates on a row and a spare lane that shares zero (Daemen et al., TCHES 2020).
Each gate permutes the shares, so a uniform sharing stays uniform, and any value or transition is
safe if it involves only one share of each word, or exactly one share of the gate's target.

The state is updated in place, so a store overwrites a word of the same round and share. Words move
between cells and come home after four rounds; rotations stay pending until theta absorbs them.
"""

import contextlib
import io
from dataclasses import dataclass
from functools import partial

from firmware.core.generate.lanes import COLUMNS, POSITIONS, Position, rho_pi_source
from firmware.core.generate.thumb import (
    REGISTERS,
    Word,
    combine,
    emit,
    function,
    label,
    realign,
    word_at,
)

from .clearing import clear, clear_read_bus, clear_write_bus, comment, saved_registers
from .gates import Chi
from .theta import FreeRegisters, column_parities, load_word, theta_effect

STATE = "r0"
ROUNDS, UNROLLED = 24, 4
NEXT_CONSTANT = word_at("sp", 0)
SHARES = (0, 1)

Shared = list[Word]


@dataclass(frozen=True)
class Cell:
    """Where a word of the state is, and the rotation that each share has pending."""

    index: int
    rotations: tuple[int, ...] = (0, 0)


def address(share: int, index: int) -> str:
    return word_at(STATE, share * Chi.SHARE_WORDS + index)


def effect_index(x: int, half: int) -> int:
    return Chi.STATE_WORDS + 2 * x + half


class Rounds:
    def __init__(self, cells: dict[Position, Cell]) -> None:
        self.cells = dict(cells)
        self.spare = REGISTERS[-1]
        self.free = FreeRegisters(REGISTERS[1:-1])
        self.effect_rotations: dict[tuple[int, int, int], int] = {}

    def load(self, share: int, position: Position) -> Word:
        cell = self.cells[position]
        register = load_word(self.free, address(share, cell.index), cell.index, share)
        return Word(register, cell.rotations[share])

    def store_effects(self, share: int, *, unrotated: bool) -> None:
        parities = column_parities(partial(self.load, share), self.free)
        for x, half in COLUMNS:
            index = effect_index(x, half)
            effect = theta_effect(self.free.take(index, share), parities, x, half)
            effect = realign(effect) if unrotated else effect
            emit("str", effect.register, address(share, index))
            self.effect_rotations[share, x, half] = effect.rotation
            self.free.release(effect)
        self.free.release(*parities.values())

    def load_row(self, y: int, half: int) -> list[Shared]:
        """The input of chi. Successive words are from different columns, or the same share."""
        row: list[Shared] = [[] for _ in range(5)]
        waiting = [(share, x) for share in SHARES for x in range(5)]
        while waiting:
            count = len(self.free) // 2
            burst, waiting = waiting[:count], waiting[count:]
            loaded = []
            for share, x in burst:
                (column, _, parity), rotation = source = rho_pi_source(x, y, half)
                index = effect_index(column, parity)
                word = self.load(share, source[0])
                register = load_word(self.free, address(share, index), index, share)
                effect = Word(register, self.effect_rotations[share, column, parity])
                loaded.append((x, word, effect, rotation))
            for x, word, effect, rotation in loaded:
                row[x].append(combine("eor", word.register, effect, word).rotated_left(rotation))
                self.free.release(effect)
        return row

    def add_product(
        self, target: Word, u: Shared, v: Shared, i: int, j: int, *, keep: bool = False
    ) -> Word:
        """Adds the product of u's share i (the first one inverted) and v's share j to `target`.

        The sum replaces the product, so the next product overwrites a target and not a product.
        Products come in Gray order, and each is put on the latch whose operand will not change."""
        term = combine("and" if i else "bic", self.free.take(), v[j], u[i])
        operands = (term, target) if (i, j) == (1, 1) else (target, term)
        if not keep:
            self.free.release(target)
        return combine("eor", term.register, *operands)

    def chi(self, row: list[Shared]) -> None:
        lanes = [*row, [Word(self.spare), Word(self.spare)]]
        spare = lanes[5]
        for t, u, v in ((5, 4, 0), (0, 1, 2), (2, 3, 4), (4, 0, 1), (1, 2, 3)):
            for i, j in ((1, 0), (1, 1), (0, 1), (0, 0)):
                if (t, i, j) == (1, 0, 0):
                    # Not next to its twin below: the two would give the spare lane away.
                    row[3][1] = combine("eor", row[3][1].register, spare[1], row[3][1])
                    self.free.release(spare[1])
                one_register = lanes[t][0] == lanes[t][1]
                lanes[t][i] = self.add_product(
                    lanes[t][i], lanes[u], lanes[v], i, j, keep=one_register
                )
        row[3][0] = combine("eor", row[3][0].register, row[3][0], spare[0])
        self.spare = spare[0].register  # uniform, and independent of the row's shares

    def iota(self, word: Word, constant: int) -> None:
        register = load_word(self.free, NEXT_CONSTANT)
        emit("ldr", register, word_at(register, constant))
        combine("eor", word.register, word, Word(register))
        self.free.release(Word(register))

    def round(self, number: int) -> None:
        for share in SHARES:
            comment(f"round {number}: theta's effect on share {share}")
            self.store_effects(share, unrotated=number == 0)  # else rotations would never recur
        moved = {}
        for y in range(5):
            for half in range(2):
                comment(f"round {number}: row {y}, half {half}")
                row = self.load_row(y, half)
                self.chi(row)
                if y == 0:
                    self.iota(row[0][0], 2 * number + half)
                for source, _ in (rho_pi_source(x, y, half) for x in range(5)):
                    rotations = tuple(word.rotation for word in row[source[0]])
                    moved[source[0], y, half] = Cell(self.cells[source].index, rotations)
                for share in SHARES:
                    for x in range(5):
                        word, index = row[x][share], moved[x, y, half].index
                        emit("str", word.register, address(share, index))
                        self.free.stale[word.register] = (index, share)
                        self.free.release(word)
        self.cells = moved

    def run(self) -> dict[Position, Cell]:
        for number in range(UNROLLED):
            self.round(number)
        return self.cells


def clear_everything(registers: list[str]) -> None:
    for register in registers:
        clear(register, STATE)
    clear_write_bus(STATE)
    clear_read_bus(registers[0])


def rewrite_state(cells: dict[Position, Cell], masks: str | None) -> None:
    """With masks: refreshes the state and gives it the cells' rotations. Without: removes them."""
    registers = REGISTERS[2:12]
    for share in SHARES:
        clear_everything(REGISTERS[2:] if masks else REGISTERS[1:])
        changed = [cell for cell in cells.values() if masks or cell.rotations[share]]
        for first in range(0, len(changed), 5):
            burst = list(zip(changed[first : first + 5], registers, registers[5:], strict=False))
            for cell, register, mask in burst:
                emit("ldr", register, address(share, cell.index))
                if masks:
                    emit("ldr", mask, word_at(masks, cell.index))
            for cell, register, mask in burst:
                if masks:
                    emit("eor", register, register, mask)
                    realign(Word(register), cell.rotations[share])
                else:
                    realign(Word(register, cell.rotations[share]))
                emit("str", register, address(share, cell.index))
    clear_everything(registers)


def constants_address(register: str, round_number: int) -> None:
    place = f"hs_keccak_round_constants + {8 * round_number}"
    emit("movw", register, f"#:lower16:{place}")
    emit("movt", register, f"#:upper16:{place}")


def generate() -> None:
    home = {position: Cell(index) for index, position in enumerate(POSITIONS)}
    with contextlib.redirect_stdout(io.StringIO()):
        cells = Rounds(home).run()  # a dry run finds the rotations that the loop ends with
    rounds = Rounds(cells)
    spare = rounds.spare
    with function("hs_toffoli_keccak"), saved_registers():
        rewrite_state(cells, masks="r1")
        emit("ldr", spare, word_at("r1", len(POSITIONS)))
        constants_address("r1", 0)
        label(".Lfour_rounds")
        emit("str", "r1", NEXT_CONSTANT)
        assert rounds.run() == cells
        assert all(cells[position].index == cell.index for position, cell in home.items())
        emit("mov", spare, rounds.spare)
        emit("ldr", "r1", NEXT_CONSTANT)
        emit("add", "r1", "r1", f"#{8 * UNROLLED}")
        constants_address("r2", ROUNDS)
        emit("cmp", "r1", "r2")
        emit("bne", ".Lfour_rounds")
        rewrite_state(cells, masks=None)
