"""Samples worked out by hand. Latches start at zero."""

import numpy as np
import pytest
from engine.assembly import link, replay_of, rows

from hushsign.capture.leakage import Component

# `cells` is at 0x20000100, an address of weight 2.
STATE = {
    "r0": rows([0x0000_000F]),
    "r1": rows([0x0000_00FF]),
    "r2": rows([0x0000_0F00]),
    "r3": rows([0x0000_0003]),
    "r4": rows([0x2000_0100]),
    "s0": rows([0x0000_0001]),
    "s1": rows([0x0000_0070]),
    "cells": rows([[0x8000_00F1, 0x0000_0307, 0]]),
}
LETTERS = {
    "a": Component.OPERAND_A,
    "b": Component.OPERAND_B,
    "=": Component.RESULT,
    "w": Component.REGISTER,
    "o": Component.OVERWRITE,
    "<": Component.READ_BUS,
    ">": Component.WRITE_BUS,
    "m": Component.MEMORY,
}
CASES = {
    "mov r0, r1": "b8 =8 w8 o4",
    "mov r0, r1; mov r0, r2": "b8 =8 w8 o4  b12 =12 w4 o12",
    "mvn r0, #1": "b1 =31 w31 o29",
    "eor r0, r1, r2": "a8 b4 =12 w12 o8",
    "eor r0, r1, r2; and r0, r3, r1": "a8 b4 =12 w12 o8  a6 b12 =10 w2 o10",
    "add r0, r1, #1": "a8 b1 =1 w1 o5",
    # Operand B is latched before the shifter: 0xf00 again, not 0xf0.
    "mov r0, r2; orr r0, r3, r2, lsr #4": "b4 =4 w4 o8  a2 b0 =10 w6 o10",
    # A one-operand form leaves operand A alone.
    "cmp r1, r0; lsl r2, r3, #4; cmp r1, r3": "a8 b4 =4  b2 =2 w2 o6  a0 b0 =4",
    "lsl r0, r1, r3": "a8 b2 =8 w8 o10",
    "ubfx r0, r2, #9, #2": "b4 =2 w2 o2",
    "sxtb r0, r1": "b8 =32 w32 o28",
    "rev r0, r1": "b8 =8 w8 o12",
    "bfi r0, r3, #8, #4": "a4 b2 =6 w6 o2",
    "movt r0, #7": "a4 b3 =7 w7 o3",
    "mul r0, r1, r3": "a8 b2 =8 w8 o6",  # 0x2fd
    "mla r0, r1, r3, r2": "a8 b2 a12 =9 w9 o7",  # 0x11fd
    "umlal r0, r2, r1, r3": "a8 b2 a4 a8 =4 w4 o4 =4 w4 o0",  # 0xf00:0000030c
    "udiv r0, r1, r3": "a8 b2 =4 w4 o4",  # 0x55
    "uadd8 r0, r1, r3": "a8 b2 =1 w1 o3",  # 0x02
    "vmov s0, r1": "b8 =8 w8 o7",
    "vmov r0, r1, s0, s1": "b1 b4 =1 w1 o3 =4 w3 o5",
    "ldr r0, [r4]": "<6 w6 o8",
    "ldrb r0, [r4, #1]": "<6 w0 o4",
    "ldr r0, [r4, #2]": "<6 <9 w6 o10",  # 0x03078000
    "ldr r0, [r4], #4": "<6 w6 o8 w3 o1",
    "ldm r4, {r0, r1}": "<6 w6 o8 <9 w5 o7",
    "vldr s0, [r4]": "<6 w6 o5",
    "str r1, [r4]": "b8 >8 m4",
    "strb r3, [r4, #1]": "b2 >8 m2",
    "strh r1, [r4, #3]": "b8 >13 m7 >15 m3",  # 0xff0000f1, then 0x00000300
    "strd r0, r1, [r4, #4]": "b4 >4 m3 b4 >4 m8",
    "vstm r4!, {s0, s1}": "b1 >1 m5 b4 >4 m8 w3 o1",
    # Buses and latches keep their content across instructions that do not drive them.
    "ldr r0, [r4]; str r1, [r4, #8]; ldr r0, [r4, #4]": "<6 w6 o8  b8 >8 m8  <9 w5 o9",
    "str r1, [r4]; mov r0, r2; str r0, [r4]": "b8 >8 m4  b12 =4 w4 o8  b0 >12 m12",
    "cmp r1, r0; ldr r2, [r4]; nop; b 1f; 1: cmp r1, r0": "a8 b4 =4  <6 w6 o10  a0 b0 =0",
    "cmp r1, r0; ite eq; moveq r0, r2; movne r0, r3": "a8 b4 =4  b2 =6 w2 o2",
}


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    functions = [f"function case_{i}; {code}; bx lr" for i, code in enumerate(CASES)]
    return link(tmp_path_factory.mktemp("model"), "\n".join(["variable cells, 12", *functions]))


@pytest.mark.parametrize(("index", "code"), list(enumerate(CASES)), ids=list(CASES))
def test_samples(elf, index, code):
    replay = replay_of(elf, f"case_{index}")
    reference = replay.record(STATE)
    (trace,) = replay.traces(reference, STATE)
    found = list(zip(reference.samples.components.tolist(), trace.tolist(), strict=True))
    assert found == [(LETTERS[item[0]], int(item[1:])) for item in CASES[code].split()]


def test_a_call_leaks_its_link_and_a_return_only_the_bus(tmp_path):
    source = "function f; mov r3, lr; bl 1f; bx r3; 1: str lr, [r4]; ldr pc, [r4]"
    replay = replay_of(link(tmp_path, f"variable cells, 12; {source}"), "f")
    reference = replay.record(STATE)
    # lr goes from 0x08000001 to 0x0800000b.
    assert replay.traces(reference, STATE)[0, 4:].tolist() == [4, 2, 2, 4, 8, 4]


def test_each_sample_knows_its_origin(tmp_path):
    source = """function outer
        push {lr}
        bl inner
        pop {pc}
        function inner
        cmp r0, r0
        it eq
        eoreq r0, r1
        bx lr"""
    samples = replay_of(link(tmp_path, source), "outer").record({}).samples
    origins = [samples.describe(index) for index in range(len(samples))]
    assert [site.line for site in origins] == [2] * 5 + [3] * 2 + [6] * 3 + [8] * 5 + [4] * 3
    assert str(origins[14]) == "overwrite of `eoreq r0, r1` in inner (snippet.s:8)"


def test_only_the_trigger_window_is_sampled_and_status_polls_are_not(tmp_path):
    source = """function f
        push {lr}
        constant r2, TRIGGER
        mov r3, #1 << 12
        str r3, [r2]
        bl hs_entropy_wait
        mov r3, #1 << 28
        str r3, [r2]
        pop {pc}
        function hs_entropy_wait
        constant r0, RNG_STATUS
        1: ldr r1, [r0]
        cmp r1, #1
        bne 1b
        bx lr"""
    samples = replay_of(link(tmp_path, source), "f", triggered=True).record({}).samples
    assert {samples.describe(index).line for index in range(len(samples))} == {6, 7, 8}
    assert np.unique(samples.addresses(range(len(samples)))).size == 3
