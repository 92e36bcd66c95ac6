"""What would fail on the chip fails in the emulator, and names its place."""

from functools import partial

import numpy as np
import pytest

from hushsign.capture.emulator import harness as harness_module
from hushsign.capture.emulator.harness import Harness
from hushsign.capture.emulator.machine import Machine
from hushsign.capture.errors import EmulatorError, InputError

RCC = "ldr r3, =0x40023800; "
USART_ON = RCC + "movs r1, #16; str r1, [r3, #0x44]; ldr r0, =0x40011000; "
SEND = "movw r1, #0x200C; str r1, [r0, #12]; str r1, [r0, #4]"
TX_PIN = (
    "movs r1, #1; str r1, [r3, #0x30]; ldr r2, =0x40020000; "
    "mov r1, #0x80000; str r1, [r2]; movs r1, #0x70; str r1, [r2, #0x24]; "
)

FROM_RESET = [
    ("vmov s0, r0", "FPU is disabled"),
    ("ldr r0, =0x50060804; ldr r0, [r0]", "RNG while its clock is off"),
    ("ldr r0, =0x40020018; str r0, [r0]", "GPIOA while its clock is off"),
    ("ldr r0, =0x40011000; ldr r0, [r0]", "USART1 while its clock is off"),
    ("ldr r0, =0xE0001004; ldr r0, [r0]", "TRCENA is clear"),
    (USART_ON + "str r1, [r0, #4]", "USART1 while it is disabled"),
    (USART_ON + SEND, "PA9 is not connected"),
    (USART_ON + TX_PIN + "movs r1, #32; str r1, [r0, #8]; " + SEND, "another rate"),
    (RCC + TX_PIN + "mov r1, #0x1000; str r1, [r2, #0x18]", "PA12 is not an output"),
    (RCC + "mov r1, #0x10000; str r1, [r3]", "without bypass"),
    (RCC + "movs r1, #2; str r1, [r3, #4]; mov r1, #0x1000000; str r1, [r3]", "PLL .* limits"),
    ("ldr r0, =0x40023C00; movs r1, #5; str r1, [r0]", "wait states"),
]
ONCE_RUNNING = [
    ("ldr r0, =0x30000000; ldr r0, [r0]", "read of unmapped address 0x30000000"),
    ("movs r0, #0; str r0, [r0]", "write to unmapped address 0x00000000"),
    ("ldr r0, =0x40000400; ldr r0, [r0]", "0x40000400, which is not modelled"),
    ("1: push {r0-r7}; b 1b", "stack overflow"),
    ("sub sp, #0x100000; sub sp, #8; add sp, #8", "stack overflow by 8 bytes"),
    ("sub r0, sp, #14; ldrd r2, r3, [r0]", "unaligned"),
    ("sub r0, sp, #15; ldm r0, {r2, r3}", "unaligned"),
    ("ldr r0, =0x50060808; ldr r1, [r0]; ldr r1, [r0]", "no word ready"),
    ("ldr r0, =0x30000001; bx r0", "0x30000000, which is not an instruction"),
    ("ldr r0, =0x61000001; bx r0", "0x61000000, which is not an instruction"),
    ("ldr r0, =0x62000000; ldr r1, [r0]; str r1, [r0]", "write to read-only address 0x62000000"),
    ("ldr r0, =0x61400000; str r1, [r0, #-4]; str r1, [r0]", "unmapped address 0x61400000"),
    ("b 1f; .balign 4; 1: .word 0", "not an instruction"),
    ("udf #0", "trap"),
    (".inst.w 0xe8d00faf", "undefined instruction"),  # Armv8-M's LDA
    ("wfi", "sleep"),
]


@pytest.mark.parametrize(("running", "cases"), [(False, FROM_RESET), (True, ONCE_RUNNING)])
def test_faults_name_the_cause_and_the_function(assemble, running, cases):
    harness = assemble(fine="movs r0, #1", **{f"f{i}": body for i, (body, _) in enumerate(cases)})
    for i, (_, cause) in enumerate(cases):
        harness.machine.reset_peripherals(running=running)
        with pytest.raises(EmulatorError, match=rf"({cause}).* in f{i} \(.*code.s:\d+\)"):
            harness.call(f"f{i}")
        assert harness.call("fine").value == 1


@pytest.mark.parametrize(
    ("board", "running", "cases"),
    [
        ("stm32f4", False, FROM_RESET),
        ("stm32f4", True, ONCE_RUNNING),
        ("stm32f2", True, [("nop; qadd r0, r1, r2", "DSP"), ("vmov s0, r0", "without an FPU")]),
    ],
)
def test_a_machine_that_counts_no_cycles_faults_too(assemble, monkeypatch, board, running, cases):
    monkeypatch.setattr(harness_module, "Machine", partial(Machine, counted=False))
    # Only the hook on every instruction sees an operand, or a stack pointer within a block.
    cases = [case for case in cases if case[1] not in ("unaligned", "stack overflow by 8 bytes")]
    harness = assemble(board=board, **{f"f{i}": body for i, (body, _) in enumerate(cases)})
    machine = harness.machine
    for i, (_, cause) in enumerate(cases):
        machine.reset_peripherals(running=running)
        harness.pass_arguments([])
        machine.enter(machine.image.symbol(f"f{i}").address)
        with pytest.raises(EmulatorError, match=rf"({cause}).* in f{i} \(.*code.s:\d+\)"):
            machine.run()
    with pytest.raises(EmulatorError, match="counts cycles"):
        harness.call("f0")


@pytest.mark.parametrize("access", ["ldreq", "streq"])
def test_a_first_access_to_a_page_inside_an_it_block_leaves_later_code_alone(assemble, access):
    harness = assemble(
        f=f"push {{lr}}; ldr r2, =g; cmp r0, r0; itt eq; {access} r1, [r0]; moveq r0, #0; "
        "cmp r0, #1; blx r2; pop {pc}",
        g="adds r0, #5",
    )
    assert harness.call("f", bytes(4)).value == 5


DSP = [
    "pkhbt r0, r1, r2",
    "qadd r0, r1, r2",
    "uadd8 r0, r1, r2",
    "ssub16 r0, r1, r2",
    "uqsub8 r0, r1, r2",
    "shasx r0, r1, r2",
    "sel r0, r1, r2",
    "smulbb r0, r1, r2",
    "smlad r0, r1, r2, r3",
    "smmul r0, r1, r2",
    "smlalbb r0, r1, r2, r3",
    "umaal r0, r1, r2, r3",
    "uxtab r0, r1, r2",
    "uxtb16 r0, r1",
    "usat16 r0, #4, r1",
    "usad8 r0, r1, r2",
]
ON_EVERY_CPU = (
    "smull r0, r1, r2, r3; smlal r0, r1, r2, r3; usat r0, #4, r1; sxtb r0, r1; rbit r0, r1"
)


def test_each_processor_has_its_own_instructions(assemble):
    bodies = {f"dsp{i}": body for i, body in enumerate(DSP)}
    m3, m4 = (
        assemble(board=board, fpu="vmov s0, r0", common=ON_EVERY_CPU, **bodies)
        for board in ("stm32f2", "sam4s")
    )
    for name in bodies:
        m4.call(name)
        with pytest.raises(EmulatorError, match=f"DSP instruction on a Cortex-M3 in {name} "):
            m3.call(name)
    for harness in (m3, m4):
        harness.call("common")
        with pytest.raises(EmulatorError, match="without an FPU in fpu "):
            harness.call("fpu")


@pytest.mark.parametrize("board", ["stm32f3", "sam4s"])
def test_a_chip_without_an_rng_has_no_registers_for_one(assemble, board):
    with pytest.raises(EmulatorError, match="0x50060804, which is not modelled in draw "):
        assemble(board=board, draw="ldr r0, =0x50060804; ldr r0, [r0]").call("draw")


def test_a_fault_names_its_line(assemble):
    with pytest.raises(EmulatorError, match=r"code.s:7\)"):
        assemble(f="movs r0, #0; ldr r0, [r0]; nop").call("f")


def test_an_endless_loop_and_a_used_up_script_are_errors(assemble):
    harness = assemble(spin="1: b 1b", draw="ldr r0, =0x50060808; ldr r0, [r0]")
    with pytest.raises(EmulatorError, match="spin did not return within 1,000 cycles"):
        harness.call("spin", max_cycles=1000)
    harness.machine.rng.script([])
    with pytest.raises(EmulatorError, match="last scripted word"):
        harness.call("draw")


@pytest.mark.parametrize(
    ("address", "cause"),
    [(0x0800_0000, "read-only"), (0x2002_0000, "unmapped"), (0x1001_0000, "unmapped")],
)
def test_the_board_has_the_chips_memories_and_no_more(device, address, cause):
    machine = device.board.machine
    machine.set_register(0, address)
    machine.set_register(1, 4)
    machine.enter(machine.image.symbol("hs_wipe").address)
    with pytest.raises(EmulatorError, match=f"write to {cause} address {address:#010x} in hs_wipe"):
        machine.run()


def test_a_stack_overflow_in_the_signer_is_caught(device):
    machine = device.board.machine
    device.start(device.stage("keygen", bytes(32)))
    machine.run_until("hushsign_keygen")
    machine.set_register(13, machine.image.symbol("stack_limit").address + 64)
    with pytest.raises(EmulatorError, match=r"stack overflow .* in \w+ \(firmware/"):
        machine.run()


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda harness: Harness(harness.machine.image.path, board="f4"), "unsupported board"),
        (lambda harness: Harness(harness.machine.image.path, cpu="m4"), "unsupported processor"),
        (lambda harness: Harness(harness.machine.image.path, rng_cycles="53"), "an integer"),
        (lambda harness: harness.machine.rng.seed(-1), "at least 0"),
        (lambda harness: harness.machine.rng.fail("stall"), "unsupported failure"),
        (lambda harness: harness.call("samme"), "did you mean same"),
        (lambda harness: harness.call("same", "text"), "not this str"),
        (lambda harness: harness.call("same", np.float32(1)), "not this float32"),
        (lambda harness: harness.call("same", np.zeros(4)[::2]), "contiguous"),
    ],
)
def test_a_mistake_with_the_harness_is_named(assemble, mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake(assemble(same="nop"))


def test_a_numpy_integer_is_passed_by_value(assemble):
    assert assemble(same="nop").call("same", np.int32(7)).value == 7
