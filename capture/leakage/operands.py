"""Reads Capstone's operand text into the fields of a micro-op."""

import re

from hushsign.capture.leakage.native import constants

Fields = dict[str, int | list[int]]

REGISTERS: dict[str, int] = {
    **{f"r{number}": number for number in range(16)},
    **{f"s{number}": constants.REG_S0 + number for number in range(32)},
    "sp": constants.REG_SP,
    "lr": constants.REG_LR,
    "pc": constants.REG_PC,
}


def split(text: str) -> list[str]:
    """Split at the commas outside brackets and braces."""
    return re.findall(r"\[.*?\]!?|\{.*?\}|[^,\s][^,]*", text)


def number(text: str) -> int:
    """Return the value of `#5` or `#-0x10`."""
    return int(text.removeprefix("#"), 0)


def words(text: str) -> list[int]:
    """Return the 32-bit registers that make up `r1`, `d2` or `{r4, lr}`."""
    if text.startswith("{"):
        return [word for item in text[1:-1].split(", ") for word in words(item)]
    if text.startswith("d"):
        return [REGISTERS[f"s{2 * int(text[1:]) + half}"] for half in (0, 1)]
    return [REGISTERS[text]]


def shift(text: str) -> Fields:
    """Read `lsl #2` or `rrx`."""
    name, _, amount = text.partition(" ")
    by = number(amount) if amount else 1
    return {"shift": getattr(constants, f"SHIFT_{name.upper()}"), "amount": by} if by else {}


def second_operand(value: str, shifted_by: str | None = None) -> Fields:
    """Read an immediate, or a register with an optional shift."""
    if value.startswith("#"):
        return {"immediate": number(value)}
    return {"rm": REGISTERS[value], **(shift(shifted_by) if shifted_by else {})}


def memory_operand(text: str, post_index: str | None = None) -> Fields:
    """Read `[r0]`, `[r0, #4]`, `[r0, #4]!`, `[r0, r1, lsl #2]` or `[r0], #4`."""
    base, *offset = text.strip("[]!").split(", ")
    fields: Fields = {"rn": REGISTERS[base], "immediate": 0}
    if offset:
        fields |= second_operand(*offset)
    if post_index or text.endswith("!"):
        step = number(post_index) if post_index else fields["immediate"]
        fields |= {"rd": REGISTERS[base], "step": step}
    return fields
