"""The static half of the cycle model: one table entry for each halfword of code.

cycles.c adds what depends on the run: taken branches, unaligned accesses, divisions and the
M3's long multiplies.
"""

import re
from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.cache import cached, digest
from hushsign.capture.emulator.image import Image, Instruction
from hushsign.capture.errors import InputError

# Mirrors `instruction` in machine.h.
ENTRY = np.dtype(
    [
        ("next", "<u4"),
        ("function", "<u2"),
        ("cycles_in_line", "u1"),
        ("cycles_after_jump", "u1"),
        ("check", "u1"),
        ("flow", "u1"),
        ("first", "u1"),
        ("second", "u1"),
        ("shift", "u1"),
        ("offset", "u1"),
        ("size", "u1"),
        ("marks", "u1"),
    ]
)
NO_REGISTER = 0xFF
FUNCTION_ENTRY, USES_FPU, WATCHED, BREAKPOINT, NOT_ON_CPU = 1, 2, 4, 8, 16
MAX_CODE_SPAN = 16 << 20


class Check(IntEnum):
    """What the hook must look at before an instruction runs."""

    NONE = 0
    HALFWORD = 1
    WORD = 2
    ALIGNED = 3
    SIGNED_DIVIDE = 4
    UNSIGNED_DIVIDE = 5
    SIGNED_MULTIPLY = 6
    UNSIGNED_MULTIPLY = 7


class Flow(IntEnum):
    """How an instruction leads to the next one."""

    STRAIGHT = 0
    MOVES_STACK = 1
    JUMP = 2
    INDIRECT_JUMP = 3
    CALL = 4
    INDIRECT_CALL = 5


_CONDITIONAL_BRANCH = re.compile("b(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)|cbn?z")
_SINGLE_ACCESS = re.compile("(ldr|str)(ex)?s?([bh]?)t?")
_MULTIPLE_ACCESS = re.compile("v?(push|pop|(ldm|stm)(ia|db)?)")
_ADDRESS = re.compile(r"\[(\w+)(?:, (?:#(-?\w+)|(\w+)(?:, lsl #(\d))?))?\]")
_FIXED_CYCLES = {"ldrd": 3, "strd": 3, "tbb": 2, "tbh": 2, "vdiv": 14, "vsqrt": 14} | dict.fromkeys(
    ("vmla", "vmls", "vnmla", "vnmls", "vfma", "vfms", "vfnma", "vfnms"), 3
)
# The least that each takes; on the M4 they all take one cycle.
_M3_MULTIPLY_CYCLES = {"mla": 2, "mls": 2, "smull": 3, "umull": 3, "smlal": 4, "umlal": 4}
_LONG_MULTIPLY = re.compile("([su])m(ull|lal)")
_DSP = re.compile(
    "pkh..|qd?(add|sub)|(q|[su]h?|uq)((add|sub)(8|16)|asx|sax)|sel|sm(?!ull$|lal$).*"
    "|[su]sat16|[su]xt(a.*|b16)|umaal|usada?8"
)
_REGISTERS = {f"r{number}": number for number in range(13)} | {"sp": 13, "lr": 14, "pc": 15}


def timing_table(image: Image, cpu: str) -> NDArray[np.void]:
    """Return the table for `image` on `cpu`, which starts at its first instruction."""
    rules = [Path(__file__).with_name(name).read_bytes() for name in ("timing.py", "image.py")]
    key = digest([image.content, cpu, *rules])
    folder = cached("timing", key, lambda out: np.save(out / "table.npy", _decode(image, cpu)))
    table: NDArray[np.void] = np.load(folder / "table.npy", allow_pickle=False)
    return table


def _decode(image: Image, cpu: str) -> NDArray[np.void]:
    if not image.instructions or not image.functions:
        raise InputError(f"{image.path.name} has no Thumb function")
    start, last = image.instructions[0].address, image.instructions[-1]
    if last.address - start > MAX_CODE_SPAN:
        raise InputError(f"the code of {image.path.name} spans more than {MAX_CODE_SPAN >> 20} MiB")
    # One spare entry catches execution that runs off the end.
    table = np.zeros((last.address + last.size - start) // 2 + 1, ENTRY)
    previous = None
    for instruction in image.instructions:
        if previous and previous.address + previous.size != instruction.address:
            previous = None
        table[(instruction.address - start) // 2] = _entry(image, cpu, instruction, previous)
        previous = instruction
    return table


def _entry(
    image: Image, cpu: str, instruction: Instruction, previous: Instruction | None
) -> tuple[int, ...]:
    address, size, mnemonic = instruction[:3]
    cycles = _cycles(instruction)
    if cpu == "cortex-m3":
        cycles = _M3_MULTIPLY_CYCLES.get(mnemonic, cycles)
    saved = previous is not None and _overlaps(previous, instruction)
    flow = _flow(instruction)
    may_fall_through = flow == Flow.STRAIGHT or _CONDITIONAL_BRANCH.fullmatch(mnemonic)
    # An odd `next` matches no address, and so sends the hook down its slow path.
    following = (address + size) | (not may_fall_through)
    function = max(image.function_index(address), 0)
    marks = FUNCTION_ENTRY * (image.functions[function].address == address)
    marks |= USES_FPU * mnemonic.startswith("v")
    marks |= NOT_ON_CPU * _lacks(cpu, mnemonic)
    check, *operands = _check(cpu, instruction)
    return (following, function, cycles - saved, cycles, check, flow, *operands, size, marks)


def _lacks(cpu: str, mnemonic: str) -> bool:
    if mnemonic.startswith("v"):
        return cpu != "cortex-m4f"
    return cpu == "cortex-m3" and _DSP.fullmatch(mnemonic) is not None


def _cycles(instruction: Instruction) -> int:
    mnemonic, operands = instruction.mnemonic, instruction.operands
    if access := _SINGLE_ACCESS.fullmatch(mnemonic):
        _, _, index, _ = _address(operands)
        return 2 if access[1] == "ldr" or index else 1
    if _MULTIPLE_ACCESS.fullmatch(mnemonic):
        listed = operands.partition("{")[2]
        return 1 + len(listed.split(",")) * (2 if listed.startswith("d") else 1)
    if mnemonic in ("vldr", "vstr"):
        return 3 if operands.startswith("d") else 2
    if mnemonic == "vmov":
        return 2 if operands.count(",") > 1 else 1
    return _FIXED_CYCLES.get(mnemonic, 1)


def _overlaps(previous: Instruction, instruction: Instruction) -> bool:
    """Tell whether `instruction` saves a cycle by following `previous`."""
    if instruction.mnemonic.startswith("it"):
        return previous.size == 2
    if _is_single_load(previous) and _is_single_load(instruction):
        base, _, index, _ = _address(instruction.operands)
        loaded = previous.operands.partition(",")[0]
        return loaded not in (base, index) and not instruction.operands.startswith("pc")
    return False


def _is_single_load(instruction: Instruction) -> bool:
    access = _SINGLE_ACCESS.fullmatch(instruction.mnemonic)
    return access is not None and access[1] == "ldr"


def _address(operands: str) -> tuple[str, int, str | None, int]:
    base, offset, index, shift = _ADDRESS.findall(operands)[0]
    return base, int(offset or "0", 0), index or None, int(shift or "0")


def _flow(instruction: Instruction) -> Flow:
    mnemonic, operands = instruction.mnemonic, instruction.operands
    if mnemonic == "b" or _CONDITIONAL_BRANCH.fullmatch(mnemonic):
        return Flow.JUMP
    if mnemonic in ("bl", "blx"):
        return Flow.CALL if mnemonic == "bl" else Flow.INDIRECT_CALL
    if mnemonic in ("bx", "tbb", "tbh") or operands.startswith("pc,") or operands.endswith("pc}"):
        return Flow.INDIRECT_JUMP
    if mnemonic.endswith(("push", "pop")) or re.search(r"^sp\b|\[sp\],|\[sp, \S+\]!", operands):
        return Flow.MOVES_STACK
    return Flow.STRAIGHT


def _check(cpu: str, instruction: Instruction) -> tuple[Check, int, int, int, int]:
    """Return the check, its two registers, the second one's shift, and the offset mod 4.

    For a long multiply, the offset tells whether it accumulates.
    """
    mnemonic, operands = instruction.mnemonic, instruction.operands
    nothing = (Check.NONE, NO_REGISTER, NO_REGISTER, 0, 0)
    if mnemonic in ("sdiv", "udiv"):
        _, dividend, divisor = (_REGISTERS[name] for name in operands.split(", "))
        check = Check.SIGNED_DIVIDE if mnemonic == "sdiv" else Check.UNSIGNED_DIVIDE
        return check, dividend, divisor, 0, 0
    if cpu == "cortex-m3" and (multiply := _LONG_MULTIPLY.fullmatch(mnemonic)):
        _, _, left, right = (_REGISTERS[name] for name in operands.split(", "))
        check = Check.SIGNED_MULTIPLY if multiply[1] == "s" else Check.UNSIGNED_MULTIPLY
        return check, left, right, 0, multiply[2] == "lal"
    if (access := _SINGLE_ACCESS.fullmatch(mnemonic)) and access[3] != "b":
        check = Check.HALFWORD if access[3] else Check.WORD
        base, offset, index, shift = _address(operands)
    elif mnemonic in ("ldrd", "strd", "vldr", "vstr"):
        check, (base, offset, index, shift) = Check.ALIGNED, _address(operands)
    elif (access := _MULTIPLE_ACCESS.fullmatch(mnemonic)) and access[2]:
        check, base, offset, index, shift = Check.ALIGNED, re.split("[!,]", operands)[0], 0, None, 0
    else:
        return nothing
    # The stack pointer, the base of a literal and an index times 4 are always word-aligned.
    first = NO_REGISTER if base in ("sp", "pc") else _REGISTERS[base]
    second = NO_REGISTER if index is None or shift >= 2 else _REGISTERS[index]
    if first == second == NO_REGISTER and offset % 4 == 0:
        return nothing
    return check, first, second, shift, offset % 4
