"""Prints Thumb-2, and tracks rotations that the barrel shifter will apply for free."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

REGISTERS = [f"r{number}" for number in range(13)] + ["lr"]


def emit(mnemonic: str, *operands: str) -> None:
    print(f"    {mnemonic} {', '.join(operands)}".rstrip())


def label(name: str) -> None:
    print(f"{name}:")


def comment(text: str) -> None:
    print(f"    /* {text} */")


def word_at(base: str, index: int) -> str:
    return f"[{base}, #{4 * index}]"


@contextmanager
def function(name: str) -> Iterator[None]:
    print(f'\n    .syntax unified\n    .section .text.{name}, "ax", %progbits')
    print(f"    .balign 4\n    .global {name}\n    .thumb_func\n    .type {name}, %function")
    label(name)
    yield
    print(f"    .size {name}, . - {name}")


@contextmanager
def saved_registers() -> Iterator[None]:
    """Frees every register. The word at sp is a spare slot that holds nothing secret."""
    emit("push", "{r3-r11, lr}")
    yield
    emit("pop", "{r3-r11, pc}")


def stack_argument(index: int) -> str:
    """The fifth or a later argument, inside saved_registers."""
    return word_at("sp", 10 + index)


def clear(register: str, public: str) -> None:
    """Zeroes a register, and with it both operand latches and the result latch."""
    emit("eor", register, public, public)


def clear_read_bus(register: str) -> None:
    emit("ldr", register, word_at("sp", 0))


def clear_write_bus(public: str) -> None:
    emit("str", public, word_at("sp", 0))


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
