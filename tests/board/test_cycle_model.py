"""Each rule of the cycle model against a snippet counted by hand."""

import numpy as np
import pytest

from hushsign.capture.emulator.harness import Harness
from hushsign.capture.errors import InputError

RETURN = 4

# r0 points to a buffer of zeros, r1 is 0, and every snippet starts on a word boundary.
SNIPPETS = {
    "arithmetic": ("adds r2, r1, r1; eor r2, r2, r1, ror #3; mla r2, r1, r1, r2", 3),
    "long multiply": ("smull r2, r3, r1, r1; smlal r2, r3, r1, r1", 2),
    "load": ("ldr r2, [r0]", 2),
    "loads overlap": ("ldr r2, [r0]; ldrb r3, [r0, #4]; ldrsh r1, [r0, #8]", 2 + 1 + 1),
    "loads apart": ("ldr r2, [r0]; nop; ldr r3, [r0]", 2 + 1 + 2),
    "dependent index": ("ldr r2, [r0]; ldr r3, [r0, r2]", 2 + 2),
    "dependent base": ("str r0, [r0]; ldr r2, [r0]; ldr r3, [r2]", 1 + 2 + 2),
    "literal": ("ldr r2, =0x12345678", 2),
    "stores": ("str r1, [r0, #4]; strb r1, [r0], #4; str r1, [r0, r1]", 1 + 1 + 2),
    "pairs": ("ldrd r2, r3, [r0]; strd r2, r3, [r0, #8]", 3 + 3),
    "lists": ("stm r0!, {r1-r3}; ldmdb r0, {r2, r3}; push {r4-r11}; pop {r4-r11}", 4 + 3 + 9 + 9),
    "fpu moves": ("vmov s0, r1; vmov r2, r3, s0, s1", 1 + 2),
    "fpu memory": ("vldr s0, [r0]; vstm r0, {s0-s2}; vpush {d8-d9}; vpop {d8-d9}", 2 + 4 + 5 + 5),
    "branch not taken": ("cmp r1, #0; bne 1f; nop; 1:", 3),
    "branch taken": ("cmp r1, #0; beq 1f; nop; 1:", 1 + 3),
    "branch to the next": ("b 1f; 1:", 3),
    "compare and branch": ("cbz r1, 1f; nop; nop; 1:", 3),
    "aligned wide target": ("b 1f; nop; 1: nop.w", 3 + 1),
    "unaligned wide target": ("b 1f; nop; nop; 1: nop.w", 4 + 1),
    "table branch": ("tbb [pc, r1]; .byte 1, 0; nop", 2 + 3 + 1),
    "loop": ("movs r2, #10; 1: subs r2, #1; bne 1b", 1 + 10 + 9 * 3 + 1),
    "no overlap across a jump": ("b 1f; ldr r2, [r0]; 1: ldr r3, [r0]", 3 + 2),
    "it folds": ("cmp r1, #0; it eq; moveq r2, #1", 2),
    "it after a wide instruction": ("cmp.w r1, #0; it eq; moveq r2, #1", 3),
    "failed conditions": ("cmp r1, #0; itte ne; ldrne r2, [r0]; ldrdne r2, r3, [r0]; nopeq", 4),
    "failed return": ("cmp r1, #0; it ne; bxne lr", 2),
    "word at 2": ("ldr r2, [r0, #2]", 3),
    "word at 1": ("adds r0, #1; str r2, [r0]", 1 + 3),
    "word at an index of 3": ("movs r1, #3; ldr r2, [r0, r1]", 1 + 4),
    "word at a scaled index": ("movs r1, #1; ldr r2, [r0, r1, lsl #1]", 1 + 3),
    "word aligned by its offset": ("adds r0, #5; ldr r2, [r0, #-1]", 1 + 2),
    "post-index counts afterwards": ("ldr r2, [r0], #1", 2),
    "halfword at 1": ("ldrh r2, [r0, #1]", 3),
    "halfword at 2": ("ldrh r2, [r0, #2]", 2),
    "word on the stack at 2": ("ldr r2, [sp, #-6]", 3),
    "shortest divide": ("movs r2, #7; udiv r2, r1, r2", 1 + 2),
    "longest divide": ("mvn r2, #0; movs r3, #1; udiv r2, r2, r3", 2 + 12),
    "signed divide": ("mvn r2, #0; movs r3, #1; sdiv r2, r2, r3", 2 + 5),
}
WIDE = "movw r2, #0x5678; movt r2, #0x1234; "
M3_SNIPPETS = {
    "multiply": ("mul r2, r1, r1; mla r2, r1, r1, r2; mls r2, r1, r1, r2", 1 + 2 + 2),
    "long multiply by zero": (WIDE + "umull r0, r3, r2, r1; smlal r0, r3, r1, r2", 2 + 3 + 4),
    "short operands": ("movs r2, #99; smull r0, r3, r2, r2; umlal r0, r3, r2, r2", 1 + 3 + 4),
    "empty low halves": ("mov r2, #0x30000; umull r0, r3, r2, r2", 1 + 3),
    "one wide operand": (
        WIDE + "movs r1, #3; umull r0, r3, r2, r1; umlal r0, r3, r1, r2",
        3 + 4 + 5,
    ),
    "two wide operands": (WIDE + "smull r0, r3, r2, r2; smlal r0, r3, r2, r2", 2 + 5 + 7),
    "a sign is not width": ("mvn r2, #2; smull r0, r3, r2, r2; umull r0, r3, r2, r2", 1 + 3 + 5),
    **{name: SNIPPETS[name] for name in ("shortest divide", "longest divide", "loads overlap")},
}


@pytest.mark.parametrize(("board", "snippets"), [("stm32f4", SNIPPETS), ("stm32f2", M3_SNIPPETS)])
def test_snippets_cost_what_was_counted_by_hand(assemble, board, snippets):
    bodies = {f"f{i}": body for i, (body, _) in enumerate(snippets.values())}
    harness = assemble(board=board, **bodies)
    measured = {
        name: harness.call(f"f{i}", bytes(32), 0).profile.cycles - RETURN
        for i, name in enumerate(snippets)
    }
    assert measured == {name: cycles for name, (_, cycles) in snippets.items()}


def test_instructions_whose_condition_fails_are_counted(assemble):
    harness = assemble(f="cmp r0, #0; ite eq; moveq r0, #5; movne r0, #6")
    for argument, expected in ((0, 5), (1, 6)):
        value, profile = harness.call("f", argument)
        assert (value, profile.instructions) == (expected, 5)


def test_the_dwt_counts_modelled_cycles(assemble):
    harness = assemble(f="ldr r1, =0xE0001004; nop; ldr r2, [r1]; nop; ldr r0, [r1]; subs r0, r2")
    assert harness.call("f").value == 1 + 2


def test_profile_splits_cycles_between_callers_callees_and_tail_calls(assemble):
    harness = assemble(
        outer="push {r4, lr}; movs r0, #7; bl middle; bl leaf; pop {r4, pc}",
        middle="nop; b leaf",
        leaf="sub sp, #16; add sp, #16",
    )
    profile = harness.call("outer", watch=["middle", "leaf"]).profile
    leaf, middle, outer = 2 + RETURN, 1 + 3, 3 + 1 + 3 + 3 + 6
    assert profile.functions == {
        "outer": (1, outer + middle + 2 * leaf, outer),
        "middle": (1, middle + leaf, middle),
        "leaf": (2, 2 * leaf, 2 * leaf),
    }
    calls = [call[:3] for call in profile.calls]
    assert calls == [("middle", 7, 17), ("leaf", 11, 17), ("leaf", 20, 26)]
    assert profile.calls[0].arguments[0] == 7
    assert profile.peak_stack == 8 + 16
    assert "middle" in str(profile)


def test_pauses_for_a_full_log_or_more_randomness_change_no_count(assemble):
    harness = assemble(
        rng_cycles=0,
        f="push {r4, lr}; ldr r1, =0x50060808; 1: bl draw; subs r0, #1; bne 1b; pop {r4, pc}",
        draw="ldr r2, [r1]",
    )
    one, two, many = (harness.call("f", n, watch=["draw"]).profile for n in (1, 2, 100_000))
    step = two.cycles - one.cycles
    assert many.cycles == one.cycles + 99_999 * step
    assert many.rng_words == 100_000
    assert [call.start - one.calls[0].start for call in many.calls] == [
        i * step for i in range(100_000)
    ]


DRAW = "ldr r2, =0x50060800; 1: ldr r3, [r2, #4]; lsrs r3, #1; bcc 1b; ldr r3, [r2, #8]"
FILL = DRAW + "; stm r0!, {r3}; subs r1, #1; bne 1b"


@pytest.mark.parametrize("rng_cycles", [53, 200])
def test_the_rng_delivers_no_faster_than_its_rate(assemble, rng_cycles):
    words = np.zeros(1000, np.uint32)
    profile = assemble(rng_cycles=rng_cycles, f=FILL).call("f", words, len(words)).profile
    assert 999 * rng_cycles <= profile.cycles <= 1000 * (rng_cycles + 12)
    assert len(set(words)) > 990


def test_rng_words_follow_the_seed_or_script_and_otherwise_never_repeat(assemble):
    harness = assemble(f=FILL)

    def draw():
        words = np.zeros(4, np.uint32)
        harness.call("f", words, 4)
        return words.tolist()

    first = draw()
    harness.machine.rng.seed(1)
    assert draw() == first
    harness.machine.rng.script([1, 2, 3, 4])
    assert draw() == [1, 2, 3, 4]
    unseeded = []
    for _ in range(2):
        harness = Harness(harness.machine.image.path)
        unseeded.append(draw())
    assert unseeded[0] != unseeded[1]


def test_arguments_beyond_four_go_on_the_stack(assemble):
    harness = assemble(f="ldr r0, [sp, #4]; add r0, r3")
    assert harness.call("f", 0, 0, 0, -1, 0, 43).value == 42


def test_a_file_that_is_no_image_and_a_missing_symbol_are_named(assemble, tmp_path):
    with pytest.raises(InputError, match="no function 'g'"):
        assemble(f="nop").call("g")
    with pytest.raises(InputError, match="as an ELF file"):
        Harness(tmp_path / "code.s")
