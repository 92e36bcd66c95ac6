"""One planted leak for each component of the model: found, alone, and blamed on its line."""

import subprocess

import numpy as np
import pytest

from hushsign.analysis.traces import ArrayTraces
from hushsign.analysis.tvla.assess import assess
from hushsign.capture.campaign import site_table
from hushsign.capture.emulator.harness import Harness
from hushsign.capture.emulator.machine import LR, SP
from hushsign.capture.leakage import Component, Replay
from hushsign.capture.toolchain import CROSS_COMPILER

TRACES = 512
PROLOGUE = [".syntax unified", ".thumb", ".data", "cells: .space 16", ".size cells, 16", ".text"]
PROLOGUE += [".type planted, %function", "planted:", "ldr r7, =cells"]

# r0 and r1, like the first two cells at r7, are shares; r2 and r3 are unrelated masks.
# The last instruction of each program leaks.
PLANTS = {
    "register": "mov r4, r2; eor r4, r0, r1",
    "overwrite": "mov r4, r0; mov r5, r2; mov r4, r1",
    "operand_a": "eor r4, r0, r2; eor r5, r1, r3",
    "operand_b": "eor r4, r2, r0; eor r5, r3, r1",
    "result": "eor r4, r0, r2; eor r5, r3, r1; eor r6, r4, r2; eor r8, r5, r3",
    "read_bus": "ldr r4, [r7]; ldr r5, [r7, #4]",
    "write_bus": "str r0, [r7, #8]; mov r4, r2; str r1, [r7, #0xc]",
    "memory": "str r0, [r7, #8]; str r2, [r7, #0xc]; str r1, [r7, #8]",
}


def leaks_of(folder, body):
    (folder / "plant.s").write_text("\n".join([*PROLOGUE, *body, "bx lr", ""]))
    flags = ["-mcpu=cortex-m4", "-g", "-nostdlib", "-Wl,-e,0"]
    subprocess.run([CROSS_COMPILER, *flags, "plant.s", "-o", "plant.elf"], cwd=folder, check=True)
    machine = Harness(folder / "plant.elf").machine
    machine.set_register(SP, 0x6002_0000)
    machine.set_register(LR, 0x6200_0001)
    machine.enter(machine.image.symbol("planted").address)
    replay = Replay(machine.snapshot(), triggered=False)

    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(TRACES, dtype=np.uint8) & 1)
    secret, share, *masks = rng.integers(0, 256, (4, TRACES, 4), np.uint8)
    shares = [share, share ^ secret * labels[:, None]]
    inputs = {f"r{n}": value for n, value in enumerate([*shares, *masks])}
    inputs["cells"] = np.hstack(shares)
    reference = replay.record({name: rows[:1] for name, rows in inputs.items()})
    traces = replay.traces(reference, inputs)
    return assess(ArrayTraces(traces, labels, site_table(replay, reference))).leaks


@pytest.mark.parametrize("component", [component.label for component in Component])
def test_a_planted_leak_is_blamed_on_its_instruction(tmp_path, component):
    body = PLANTS[component].split("; ")
    (leak,) = leaks_of(tmp_path, body)
    (source,) = leak.sources
    assert source.component == component
    assert source.instruction.replace(".w", "") == body[-1]
    assert (source.function, source.line) == ("planted", len(PROLOGUE) + len(body))
    assert source.file.endswith("plant.s")
    assert not leaks_of(tmp_path, body[:-1])


def test_a_leak_in_a_loop_is_reported_once(tmp_path):
    loop = ["mov r8, #5", "1: mov r4, r2", "eor r4, r0, r1", "mov r4, r3", "subs r8, #1", "bne 1b"]
    (leak,) = leaks_of(tmp_path, loop)
    assert leak.repeats == 5
