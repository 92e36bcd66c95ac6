"""The mask generator and the sampling mod q, on the emulated cores."""

import contextlib
import io
import re
from collections import defaultdict

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

from hushsign.capture.emulator.harness import Harness
from masking.generate import chacha

Q = 8380417
CONSTANTS = np.frombuffer(b"expand 32-byte k", "<u4")
BUILDS = [("cortex-m4f", 65, 2), ("cortex-m3", 44, 4)]


def chacha_block(state, rounds):
    a, b, c, d = state.reshape(4, 4).copy()
    for number in range(rounds):
        for total, addend, target, bits in (
            (a, b, d, 16),
            (c, d, b, 12),
            (a, b, d, 8),
            (c, d, b, 7),
        ):
            total += addend
            target ^= total
            target[:] = target << np.uint32(bits) | target >> np.uint32(32 - bits)
        turn = 1 if number % 2 else -1
        b, c, d = np.roll(b, turn), np.roll(c, 2 * turn), np.roll(d, 3 * turn)
    return np.concatenate([a, b, c, d]) + state


def random_state(seed):
    return np.concatenate(
        [CONSTANTS, np.random.default_rng(seed).integers(0, 2**32, 12, np.uint32)]
    )


def test_the_oracle_is_chacha20_at_twenty_rounds():
    state = random_state(1)
    cipher = Cipher(algorithms.ChaCha20(state[4:12].tobytes(), state[12:].tobytes()), None)
    assert chacha_block(state, 20).tobytes() == cipher.encryptor().update(bytes(64))


@pytest.mark.parametrize("build", BUILDS)
def test_the_generator_is_chacha8(checks_program, build):
    state, blocks = random_state(2), np.zeros((3, 16), np.uint32)
    Harness(checks_program(*build)).call("hs_chacha8", blocks, state.copy(), len(blocks))
    for block in blocks:
        block[:4] += state[:4]
        block[12:] += state[12:]
        assert np.array_equal(block, chacha_block(state, 8))
        state[12] += 1


@pytest.mark.parametrize("build", BUILDS)
def test_masks_mod_q_are_the_leading_digits_of_a_fraction(checks_program, build):
    masks = np.random.default_rng(3).integers(0, 2**32, (64, 5), np.uint32)
    masks[0], masks[1] = 0, 2**32 - 1
    values = np.zeros((64, 4), np.int32)
    Harness(checks_program(*build)).call("hs_base_q_digits", values, values.size, masks)
    for digits, words in zip(values.tolist(), masks, strict=True):
        number = int.from_bytes(words.tobytes(), "little") * Q**4 >> 160
        assert digits == [number // Q**place % Q for place in (3, 2, 1, 0)]


def test_the_generator_never_puts_masks_of_one_and_next_to_each_other(checks_program):
    """Their distance would lower the order. They lie a multiple of 8 words apart, or 10 in chi."""
    blocks = np.zeros(3 * 16, np.uint32)
    harness = Harness(checks_program(*BUILDS[0]))
    harness.call("hs_chacha8", blocks, random_state(4), 3)
    index_of = {
        (word >> bits | word << 32 - bits) % 2**32: index
        for index, word in enumerate(blocks.tolist())
        for bits in range(32)
    }
    distances = {
        abs(index_of[old] - index_of[new])
        for old, new in chacha_transitions(random_state(4), 3)
        if old in index_of and new in index_of
    } - {0}
    assert 1 in distances
    assert all(distance % 8 and distance % 10 for distance in distances)


def chacha_transitions(state, blocks):
    """Interprets the generated code, and yields (old, new) for each register, latch and bus."""
    with contextlib.redirect_stdout(io.StringIO()) as text:
        chacha.generate()
    lines = [re.findall(r"[#.\w]+", line) for line in text.getvalue().splitlines()]
    held = defaultdict(int, sp=0x9000, r0=0x1000, r1=0x2000, r2=blocks)
    held.update({0x2000 + 4 * index: word for index, word in enumerate(state.tolist())})
    loop, end = lines.index([".Lblock"]), lines.index(["bne", ".Lblock"])
    for mnemonic, *operands in lines[:loop] + lines[loop:end] * blocks:
        for place, new in driven(held, mnemonic, operands).items():
            yield held[place], new
            held[place] = new


def driven(held, mnemonic, operands):
    values = [int(text[1:]) if text[0] == "#" else held[text] for text in operands]
    if mnemonic == "ldr":
        return dict.fromkeys(["read bus", operands[0]], held[values[1] + values[2]])
    if mnemonic == "str":
        return dict.fromkeys(["B", "write bus", values[1] + values[2]], values[0])
    if mnemonic == "ror":
        mnemonic, values, operands = "eor", [0, 0, values[1], 0, values[2]], [*operands, "ror", ""]
        latches = {"B": values[2]}
    elif mnemonic in ("add", "adds", "sub", "eor"):
        values = [values[0], *values] if len(values) == 2 else values
        latches = {"A": values[1], "B": values[2]}
    else:
        return {}
    a, b, bits = values[1], values[2], values[4] if len(values) > 3 else 0
    b = b << bits if "lsl" in operands else b >> bits | b << 32 - bits
    result = {"eor": a ^ b, "sub": a - b}.get(mnemonic, a + b) % 2**32
    return latches | dict.fromkeys(["result", operands[0]], result)
