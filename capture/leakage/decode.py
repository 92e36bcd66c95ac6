"""Turns ARMv7E-M instructions into micro-ops; engine/interface.h says what each kind does."""

import re
import struct
from collections.abc import Callable

from hushsign.capture.emulator.image import Instruction
from hushsign.capture.leakage import operands
from hushsign.capture.leakage.native import constants as c
from hushsign.capture.leakage.operands import REGISTERS, Fields, number, second_operand, words

CONDITIONS = ("eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le")

_Rule = Callable[[re.Match[str], list[str]], Fields]
_RULES: list[tuple[re.Pattern[str], _Rule]] = []
_REGISTER_FIELDS = ("rd", "rd_high", "rn", "rm", "ra", "ra_high")
_SWAP_HALVES: Fields = {"shift": c.SHIFT_ROR, "amount": 16}
_WIDTHS = {"b": 8, "h": 16, "": 32}
_ARITHMETIC = {
    **{"and": c.OP_AND, "bic": c.OP_AND, "tst": c.OP_AND, "eor": c.OP_XOR, "teq": c.OP_XOR},
    **dict.fromkeys(("orr", "orn", "mov", "mvn"), c.OP_OR),
    **dict.fromkeys(("add", "sub", "cmp", "cmn"), c.OP_ADD),
    **{"adc": c.OP_ADD_CARRY, "sbc": c.OP_ADD_CARRY, "rsb": c.OP_REVERSE_SUB},
}


def decode(instruction: Instruction) -> Fields | None:
    """Return the fields of the micro-op, or None if the engine has no such instruction."""
    for pattern, rule in _RULES:
        if match := pattern.fullmatch(instruction.mnemonic):
            try:
                fields = rule(match, operands.split(instruction.operands))
            except (KeyError, ValueError):  # An operand that the rule does not know.
                return None
            return _finish(instruction, fields)
    return None


def _finish(instruction: Instruction, fields: Fields) -> Fields | None:
    fields = dict.fromkeys(_REGISTER_FIELDS, c.REG_NONE) | fields
    if fields["rd"] == c.REG_PC:
        return None
    immediate = fields.get("immediate", 0)
    assert isinstance(immediate, int)
    if fields["rm"] == c.REG_NONE:
        if fields["rn"] == c.REG_PC:  # Literals and adr count from the word-aligned pc.
            immediate += (
                instruction.address & 2 if fields.get("negate") else -(instruction.address & 2)
            )
        if fields.get("sets_flags") and _is_rotated_constant(instruction.encoding):
            fields["shift"] = c.SHIFT_ROTATED_CONSTANT
    return fields | {"length": instruction.size, "immediate": immediate}


def _is_rotated_constant(encoding: bytes) -> bool:
    """Whether ThumbExpandImm rotates, which is when the top two bits of i:imm3:imm8 are not 0."""
    return len(encoding) == 4 and bool(encoding[1] & 0x04 or encoding[3] & 0x40)


def _rule(pattern: str) -> Callable[[_Rule], _Rule]:
    def register(rule: _Rule) -> _Rule:
        _RULES.append((re.compile(pattern), rule))
        return rule

    return register


def _registers(args: list[str], *names: str) -> Fields:
    """Name the leading operands; those beyond the last one given stay absent."""
    return {name: REGISTERS[arg] for name, arg in zip(names, args, strict=False)}


def _with_source(args: list[str]) -> list[str]:
    """Expand the short form `op rdn, x` to `op rdn, rdn, x`."""
    return [args[0], *args] if len(args) == 2 else args


@_rule("nop|it[te]*|dmb|dsb|isb|pld|pli")
def _nothing(match: re.Match[str], args: list[str]) -> Fields:
    return {"kind": c.OP_NOP}


@_rule(f"b({'|'.join(CONDITIONS)})|b(l?)x?")
def _branch(match: re.Match[str], args: list[str]) -> Fields:
    fields = {"kind": c.OP_BRANCH, "rd": c.REG_LR if match[2] else c.REG_NONE}
    if match[1]:
        fields["condition"] = CONDITIONS.index(match[1])
    return fields | second_operand(args[0])


@_rule("cb(n?)z")
def _branch_on_zero(match: re.Match[str], args: list[str]) -> Fields:
    fields = {"kind": c.OP_BRANCH_ZERO, "negate": bool(match[1]), "immediate": number(args[1])}
    return fields | _registers(args, "rn")


@_rule("tb([bh])")
def _table_branch(match: re.Match[str], args: list[str]) -> Fields:
    return {"kind": c.OP_BRANCH_TABLE, "width": _WIDTHS[match[1]]} | operands.memory_operand(*args)


def _transfer(loads: bool, registers: list[int], width: int = 32) -> Fields:
    kind = c.OP_LOAD if loads else c.OP_STORE
    return {"kind": kind, "list": registers, "count": len(registers), "width": width}


@_rule("v?(ld|st)r(s?)([bh]?)(d?)t?")
def _load_or_store(match: re.Match[str], args: list[str]) -> Fields:
    count = 2 if match[4] else 1
    registers = [word for arg in args[:count] for word in words(arg)]
    fields = _transfer(match[1] == "ld", registers, _WIDTHS[match[3]])
    return fields | {"is_signed": bool(match[2])} | operands.memory_operand(*args[count:])


def _multiple(loads: bool, descends: bool, base: str, listed: str) -> Fields:
    registers = words(listed)
    step = (-4 if descends else 4) * len(registers)
    fields = _transfer(loads, registers)
    fields |= {"rn": REGISTERS[base.removesuffix("!")], "immediate": min(step, 0), "step": step}
    return fields | ({"rd": fields["rn"]} if base.endswith("!") else {})


@_rule("v?(ld|st)m(ia|db|)")
def _load_or_store_multiple(match: re.Match[str], args: list[str]) -> Fields:
    return _multiple(match[1] == "ld", match[2] == "db", *args)


@_rule("v?(push|pop)")
def _stack(match: re.Match[str], args: list[str]) -> Fields:
    return _multiple(match[1] == "pop", match[1] == "push", "sp!", args[0])


@_rule("vmov")
def _move_float(match: re.Match[str], args: list[str]) -> Fields:
    if args[-1].startswith("#"):
        (bits,) = struct.unpack("<I", struct.pack("<f", float(args[1][1:])))
        return {"kind": c.OP_OR, "immediate": bits} | _registers(args, "rd")
    moved = [word for arg in args for word in words(arg)]
    if len(moved) == 2:
        return {"kind": c.OP_OR, "rd": moved[0], "rm": moved[1]}
    return {"kind": c.OP_MOVE_PAIR} | dict(zip(("rd", "rd_high", "rm", "ra"), moved, strict=True))


@_rule("msr")
def _write_flags(match: re.Match[str], args: list[str]) -> Fields:
    masks = {"apsr_nzcvq": 0xF000_0000, "apsr_g": 0x000F_0000, "apsr_nzcvqg": 0xF00F_0000}
    return {"kind": c.OP_WRITE_FLAGS, "mask": masks[args[0].lower()], "rm": REGISTERS[args[1]]}


@_rule(f"({'|'.join(_ARITHMETIC)})(s?)w?")
def _arithmetic(match: re.Match[str], args: list[str]) -> Fields:
    name, compares = match[1], match[1] in ("cmp", "cmn", "tst", "teq")
    if name == "mov" and REGISTERS[args[0]] == c.REG_PC:
        return {"kind": c.OP_BRANCH, "rm": REGISTERS[args[1]], "mask": 1}
    fields: Fields = {
        "kind": _ARITHMETIC[name],
        "negate": name in ("bic", "orn", "mvn", "sub", "sbc", "cmp"),
        "sets_flags": compares or bool(match[2]),
    }
    if compares or name in ("mov", "mvn"):
        return fields | _registers(args, "rn" if compares else "rd") | second_operand(*args[1:])
    args = _with_source(args)
    return fields | _registers(args, "rd", "rn") | second_operand(*args[2:])


@_rule("adr")
def _address(match: re.Match[str], args: list[str]) -> Fields:
    return {"kind": c.OP_ADD, "rn": c.REG_PC, "immediate": number(args[1])} | _registers(args, "rd")


@_rule("(lsl|lsr|asr|ror|rrx)(s?)")
def _shift(match: re.Match[str], args: list[str]) -> Fields:
    fields: Fields = {"kind": c.OP_OR, "sets_flags": bool(match[2])}
    if match[1] == "rrx" or args[-1].startswith("#"):
        by = " ".join([match[1], *args[2:]])
        return fields | _registers(args, "rd") | second_operand(args[1], by)
    fields |= {"kind": c.OP_SHIFT} | operands.shift(match[1])
    return fields | _registers(_with_source(args), "rd", "rn", "rm")


@_rule("movt|bfc|bfi")
def _insert(match: re.Match[str], args: list[str]) -> Fields:
    lsb, width = (16, 16) if match[0] == "movt" else map(number, args[-2:])
    fields = {"kind": c.OP_MERGE, "mask": (1 << width) - 1 << lsb} | operands.shift(f"lsl #{lsb}")
    source = second_operand("#0" if match[0] == "bfc" else args[1])
    return fields | _registers([args[0], args[0]], "rd", "rn") | source


@_rule("pkh(bt|tb)")
def _pack_halves(match: re.Match[str], args: list[str]) -> Fields:
    fields = {"kind": c.OP_MERGE, "mask": 0xFFFF_0000 if match[1] == "bt" else 0xFFFF}
    return fields | _registers(args, "rd", "rn") | second_operand(*args[2:])


@_rule("([su])bfx")
def _extract(match: re.Match[str], args: list[str]) -> Fields:
    fields = {"kind": c.OP_EXTRACT, "lsb": number(args[2]), "width": number(args[3])}
    return fields | {"is_signed": match[1] == "s"} | _registers(args, "rd", "rm")


@_rule("([su])xt(a?)([bh])(16|)")
def _extend(match: re.Match[str], args: list[str]) -> Fields:
    kind = c.OP_EXTEND_HALVES if match[4] else c.OP_EXTRACT
    fields = {"kind": kind, "is_signed": match[1] == "s", "width": _WIDTHS[match[3]]}
    names = ("rd", "rn") if match[2] else ("rd",)
    return fields | _registers(args, *names) | second_operand(*args[len(names) :])


@_rule("clz|rbit|rev|rev16|revsh")
def _rearrange(match: re.Match[str], args: list[str]) -> Fields:
    swapped_groups = {"rbit": 31, "rev": 24}.get(match[0], 8)
    kind = c.OP_COUNT_ZEROS if match[0] == "clz" else c.OP_REVERSE
    fields = {"kind": kind, "mask": swapped_groups, "is_signed": match[0] == "revsh"}
    return fields | _registers(args, "rd", "rm")


@_rule("([su])div")
def _divide(match: re.Match[str], args: list[str]) -> Fields:
    return {"kind": c.OP_DIVIDE, "is_signed": match[1] == "s"} | _registers(args, "rd", "rn", "rm")


def _product(kind: int, args: list[str], *, long: bool = False, accumulates: bool = True) -> Fields:
    if not long:
        return {"kind": kind} | _registers(args, "rd", "rn", "rm", "ra")
    fields = {"kind": kind} | _registers(args, "rd", "rd_high", "rn", "rm")
    return fields | (_registers(args, "ra", "ra_high") if accumulates else {})


@_rule("muls?|mla|mls")
def _multiply(match: re.Match[str], args: list[str]) -> Fields:
    fields = _product(c.OP_MULTIPLY, args)
    return fields | {"negate": match[0] == "mls", "sets_flags": match[0] == "muls"}


@_rule("([su])m(ull|lal|aal)")
def _multiply_long(match: re.Match[str], args: list[str]) -> Fields:
    kind = c.OP_MULTIPLY_ADD2 if match[2] == "aal" else c.OP_MULTIPLY_LONG
    fields = _product(kind, args, long=True, accumulates=match[2] != "ull")
    return fields | {"is_signed": match[1] == "s"}


@_rule("sm(ul|la|lal)([btw])([bt])")
def _multiply_halves(match: re.Match[str], args: list[str]) -> Fields:
    kind = c.OP_MULTIPLY_WORD if match[2] == "w" else c.OP_MULTIPLY_HALVES
    fields = _product(kind, args, long=match[1] == "lal") | {"lsb": 16 * (match[2] == "t")}
    return fields | (_SWAP_HALVES if match[3] == "t" else {})


@_rule("sm[ul]([as])(l?)d(x?)")
def _multiply_dual(match: re.Match[str], args: list[str]) -> Fields:
    fields = _product(c.OP_MULTIPLY_DUAL, args, long=bool(match[2])) | {"negate": match[1] == "s"}
    return fields | (_SWAP_HALVES if match[3] else {})


@_rule("smm(ul|la|ls)(r?)")
def _multiply_high(match: re.Match[str], args: list[str]) -> Fields:
    fields = _product(c.OP_MULTIPLY_HIGH, args)
    return fields | {"negate": match[1] == "ls", "mask": bool(match[2]) << 31}


@_rule("sel|usada?8")
def _bytewise(match: re.Match[str], args: list[str]) -> Fields:
    return _product(c.OP_SELECT if match[0] == "sel" else c.OP_SUM_DIFFERENCES, args)


@_rule("([su])sat(16|)")
def _saturate(match: re.Match[str], args: list[str]) -> Fields:
    kind = c.OP_SATURATE_HALVES if match[2] else c.OP_SATURATE
    fields = {"kind": kind, "is_signed": match[1] == "s", "width": number(args[1])}
    return fields | _registers(args, "rd") | second_operand(*args[2:])


@_rule("q(d?)(add|sub)")
def _saturating_add(match: re.Match[str], args: list[str]) -> Fields:
    fields = {"kind": c.OP_SATURATING_ADD, "lsb": len(match[1]), "negate": match[2] == "sub"}
    return fields | _registers(args, "rd", "rm", "rn")


@_rule("(s|u|q|uq|sh|uh)(add8|sub8|add16|sub16|asx|sax)")
def _packed(match: re.Match[str], args: list[str]) -> Fields:
    prefix, operation = match.groups()
    kinds = {"q": c.OP_PACKED_SATURATE, "h": c.OP_PACKED_HALVE}
    fields = _product(kinds.get(prefix[-1], c.OP_PACKED), args) | {
        "is_signed": prefix[0] != "u",
        "width": 8 if operation.endswith("8") else 16,
        "mask": {"add": 0b0000, "sub": 0b1111, "asx": 0b01, "sax": 0b10}[operation[:3]],
    }
    return fields | (_SWAP_HALVES if operation.endswith("x") else {})
