"""hs_chacha8. Fourteen words live in registers and two of the third row on the stack; rotations
ride on the next instruction's second operand."""

from firmware.core.generate.thumb import REGISTERS, Word, combine, emit, function, label, word_at

from .clearing import saved_registers

ROUNDS, COUNTER = 8, 12
# The frame: homes for words 8 to 11 and for word 15, then the arguments.
LAST_WORD, OUT, INPUT, BLOCKS, FRAME_WORDS = 4, 5, 6, 7, 8


def home(index: int) -> str:
    return word_at("sp", LAST_WORD if index == 15 else index - 8)


def quarter_round(x: dict[int, Word], a: int, b: int, c: int, d: int) -> None:
    for total, addend, target, bits in ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)):
        x[total] = combine("add", x[total].register, x[total], x[addend])
        x[target] = combine("eor", x[target].register, x[total], x[target]).rotated_left(bits)


def swap_third_row(x: dict[int, Word]) -> None:
    held = [index for index in range(8, 12) if index in x]
    for index in held:
        emit("str", x[index].register, home(index))
    for index in held:
        x[index ^ 2] = x.pop(index)
        emit("ldr", x[index ^ 2].register, home(index ^ 2))


def load_input() -> dict[int, Word]:
    emit("ldr", "lr", word_at("sp", INPUT))
    for index, register in ((10, "r0"), (11, "r1")):
        emit("ldr", register, word_at("lr", index))
    for index, register in ((10, "r0"), (11, "r1")):
        emit("str", register, home(index))
    x = dict(zip([*range(10), *range(12, 16)], map(Word, REGISTERS), strict=True))
    for index, word in x.items():
        emit("ldr", word.register, word_at("lr", index))
    return x


def add_input_and_store(x: dict[int, Word]) -> tuple[str, str]:
    """Returns the registers that then hold the output and input pointers."""
    spilled: list[int] = [index for index in (8, 9, 10, 11, 15) if index in x]
    for index in spilled:
        emit("str", x[index].register, home(index))
    out, source, *free = (x[index].register for index in spilled)
    emit("ldr", out, word_at("sp", OUT))
    emit("ldr", source, word_at("sp", INPUT))
    on_stack = [8, 9, 10, 11, 15]
    waiting = [index for index in x if index not in on_stack]
    while waiting or on_stack:
        burst = list(zip(waiting or on_stack, free, strict=False))
        if waiting:
            waiting = waiting[len(burst) :]
        else:
            for index, register in zip(on_stack, free[len(on_stack) :], strict=False):
                x[index] = Word(register, x[15].rotation if index == 15 else 0)
                emit("ldr", register, home(index))
            on_stack = []
        for index, register in burst:
            emit("ldr", register, word_at(source, index))
        for index, register in burst:
            combine("add", register, Word(register), x[index])
            emit("str", register, word_at(out, index))
            free.append(x[index].register)
    return out, source


def generate() -> None:
    with function("hs_chacha8"), saved_registers():
        emit("sub", "sp", f"#{4 * FRAME_WORDS}")
        for register, slot in (("r0", OUT), ("r1", INPUT), ("r2", BLOCKS)):
            emit("str", register, word_at("sp", slot))
        label(".Lblock")
        x = load_input()
        for number in range(ROUNDS):
            slant = number % 2  # columns, then diagonals
            rounds = [[4 * row + (a + row * slant) % 4 for row in range(4)] for a in range(4)]
            for a, b, c, d in sorted(rounds, key=lambda indices: indices[2] not in x):
                if c not in x:
                    swap_third_row(x)
                quarter_round(x, a, b, c, d)
        out, source = add_input_and_store(x)
        emit("ldr", "r0", word_at(source, COUNTER))
        emit("ldr", "r1", word_at("sp", BLOCKS))
        emit("adds", "r0", "#1")
        emit("str", "r0", word_at(source, COUNTER))
        emit("add", out, "#64")
        emit("str", out, word_at("sp", OUT))
        emit("subs", "r1", "#1")
        emit("str", "r1", word_at("sp", BLOCKS))
        emit("bne", ".Lblock")
        emit("add", "sp", f"#{4 * FRAME_WORDS}")
