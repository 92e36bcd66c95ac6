"""The linear layers of Keccak-f on one bit-interleaved share, with lazy rotations."""

from collections import deque
from collections.abc import Callable, Iterable

from firmware.core.generate.lanes import COLUMNS, Column, Position, effect_sources
from firmware.core.generate.thumb import Word, combine, emit


class FreeRegisters:
    """Hands out the register that has been idle longest, avoiding one whose stale content is
    the other share of the word that is about to overwrite it."""

    def __init__(self, registers: Iterable[str]) -> None:
        self.idle = deque(registers)
        self.stale: dict[str, tuple[object, int]] = {}

    def __len__(self) -> int:
        return len(self.idle)

    def take(self, name: object = None, share: int = 0) -> str:
        register = next(
            r for r in self.idle if name is None or self.stale.get(r) != (name, 1 - share)
        )
        self.idle.remove(register)
        self.stale[register] = (name, share)
        return register

    def release(self, *words: Word) -> None:
        self.idle.extend(word.register for word in words)


def column_parities(load: Callable[[Position], Word], free: FreeRegisters) -> dict[Column, Word]:
    """Loads come in bursts, since each after the first takes one cycle."""
    parities: dict[Column, Word] = {}
    waiting = deque((x, y, h) for x, h in COLUMNS for y in range(5))
    while waiting:
        burst = [waiting.popleft() for _ in range(min(len(free), len(waiting)))]
        for (x, _, h), word in [(position, load(position)) for position in burst]:
            if (x, h) in parities:
                parities[x, h] = combine("eor", parities[x, h].register, parities[x, h], word)
                free.release(word)
            else:
                parities[x, h] = word
    return parities


def theta_effect(target: str, parities: dict[Column, Word], x: int, half: int) -> Word:
    """D[x] = C[x - 1] ^ (C[x + 1] <<< 1), unrotated if either operand allows."""
    left, right = (parities[column] for column in effect_sources(x, half))
    a, b = sorted([left, right.rotated_left(1 - half)], key=lambda word: word.rotation)
    return combine("eor", target, a, b)


def load_word(free: FreeRegisters, address: str, name: object = None, share: int = 0) -> str:
    register = free.take(name, share)
    emit("ldr", register, address)
    return register
