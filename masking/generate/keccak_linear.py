"""hs_kernel_keccak_linear: theta, rho and pi share by share, for three shares or more."""

from firmware.core.generate.lanes import COLUMNS, POSITIONS, Position, effect_sources, rho_pi_source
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

from .clearing import clear, clear_write_bus, saved_registers
from .gates import Chi
from .theta import FreeRegisters, column_parities, load_word, theta_effect

SHARES_LEFT = word_at("sp", 0)


def add_constant() -> None:
    for half in range(2):
        emit("ldr", "r4", word_at("r0", half))
        emit("ldr", "r5", word_at("r2", half))
        emit("eor", "r4", "r4", "r5")
        emit("str", "r4", word_at("r0", half))


def generate() -> None:
    free = FreeRegisters(REGISTERS[1:])
    moves = {rho_pi_source(*target)[0]: target for target in POSITIONS}

    def load(position: Position) -> Word:
        return Word(load_word(free, word_at("r0", POSITIONS.index(position))))

    def store(word: Word, target: Position) -> None:
        x, y, half = target
        realign(word.rotated_left(rho_pi_source(*target)[1]))
        for copy in range(2 * x + half, Chi.ROW_WORDS, 10):
            emit("str", word.register, word_at("r0", Chi.STATE_WORDS + y * Chi.ROW_WORDS + copy))
        free.release(word)

    with function("hs_kernel_keccak_linear"), saved_registers():
        add_constant()
        label(".Lshare")
        emit("str", "r1", SHARES_LEFT)  # also clears the write bus
        parities = column_parities(load, free)
        # Neighbours in this order have a parity in common, which frees a register at each step.
        order = [(2 * step % 5, step % 2) for step in range(len(COLUMNS))]
        for done, (x, half) in enumerate(order, start=1):
            effect = theta_effect(free.take(), parities, x, half)
            needed = {source for column in order[done:] for source in effect_sources(*column)}
            free.release(*(parities.pop(column) for column in sorted(parities.keys() - needed)))
            waiting = [(x, y, half) for y in range(5)]
            while waiting:
                burst, waiting = waiting[: len(free)], waiting[len(free) :]
                for position, word in [(position, load(position)) for position in burst]:
                    store(combine("eor", word.register, word, effect), moves[position])
            free.release(effect)
        for register in REGISTERS[1:]:
            clear(register, "r0")
        emit("add", "r0", f"#{4 * Chi.SHARE_WORDS}")
        emit("ldr", "r1", SHARES_LEFT)  # also clears the read bus
        emit("subs", "r1", "#1")
        emit("bne", ".Lshare")
        clear_write_bus("r0")
