"""Prints Thumb-2, and tracks rotations that the barrel shifter will apply for free."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

REGISTERS = [f"r{number}" for number in range(13)] + ["lr"]


def emit(mnemonic: str, *operands: str) -> None:
    print(f"    {mnemonic} {', '.join(operands)}".rstrip())


def label(name: str) -> None:
    print(f"{name}:")


def word_at(base: str, index: int) -> str:
    return f"[{base}, #{4 * index}]"


@contextmanager
def function(name: str) -> Iterator[None]:
    print('#include "core/armv7m/function.inc"')
    emit("function", name)
    yield
    emit("end_function", name)


@dataclass(frozen=True)
class Word:
    """A value that is its register rotated right by `rotation`."""

    register: str
    rotation: int = 0

    def rotated_left(self, bits: int) -> "Word":
        return replace(self, rotation=(self.rotation - bits) % 32)


def combine(mnemonic: str, target: str, a: Word, b: Word) -> Word:
    """A bitwise operation, or an addition if `a` is unrotated; the result is rotated as `a` is."""
    shift = (b.rotation - a.rotation) % 32
    emit(mnemonic, target, a.register, b.register, *([f"ror #{shift}"] if shift else []))
    return Word(target, a.rotation)


def realign(word: Word, rotation: int = 0) -> Word:
    """The same value with another pending rotation."""
    if word.rotation != rotation:
        emit("ror", word.register, word.register, f"#{(word.rotation - rotation) % 32}")
    return Word(word.register, rotation)
