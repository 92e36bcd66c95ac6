"""Random instructions of each class, on random states, must leave what Unicorn leaves."""

import random
import re

import numpy as np
import pytest
from engine.assembly import link, replay_of

from hushsign.capture.emulator.harness import Harness

VARIANTS = 5
STATES = 6
STATE_WORDS = 112
EDGES = [0, 1, 31, 32, 33, 0x7F, 0x80, 0xFF, 0x100, 0x7FFF, 0x8000, 0xFFFF, 0x7FFF_FFFF]
EDGES += [0x8000_0000, 0x8000_8000, 0x7FFF_7FFF, 0x8080_8080, 0xFFFF_0000, 0xFFFF_FFFF]
CONDITIONS = "eq ne cs cc mi pl vs vc hi ls ge lt gt le".split()  # noqa: SIM905

# state: r0-r12, APSR, s0-s31, flags as read back, then the memory that cases access.
FRAME = r"""
variable state, 448
variable case, 8
.equ MIDDLE, state + 320
function run_case
    push {r4-r11, lr}
    constant r0, case
    ldr lr, [r0]
    constant r0, state
    add r1, r0, #56
    vldm r1, {s0-s31}
    ldr r1, [r0, #52]
    msr apsr_nzcvqg, r1
    ldm r0, {r0-r12}
    bx lr
function save
    constant lr, state
    stm lr, {r0-r12}
    add r1, lr, #56
    vstm r1, {s0-s31}
    mov r1, #0
    mvn r2, #0
    sel r2, r2, r1
    str r2, [lr, #184]
    adc r2, r1, #0
    str r2, [lr, #188]
    constant r0, case
    ldr r0, [r0, #4]
    cbz r0, 1f
    .irp condition, eq, mi, vs
    lsl r1, r1, #1
    it \condition
    add\condition r1, #1
    .endr
    str r1, [lr, #52]
1:  pop {r4-r11, pc}
"""

# <a|b> is a choice. R is any register, L a low one, S one of the FPU, and A to D are distinct.
SHIFT = "<|, lsl #N31|, lsr #N32|, asr #N32|, ror #N31|, rrx>"
CONSTANT = "<#U255|#0x00ab00ab|#0xab00ab00|#0xabababab|#0x80000000|#0x3fc|#0xff000000|#0x1fe00>"
ROTATION = "<|, ror #8|, ror #16|, ror #24>"
BASE = "constant A, MIDDLE; "
SCATTERED = BASE + "and D, D, #0x1c; add A, D; "
THREE = ["and", "bic", "orr", "orn", "eor", "add", "adc", "sub", "sbc", "rsb"]
SINGLE = ["ldr", "ldrb", "ldrh", "ldrsb", "ldrsh", "str", "strb", "strh"]
PACKED = ["add8", "sub8", "add16", "sub16", "asx", "sax"]


def each(names, *forms):
    names = names.split() if isinstance(names, str) else names
    return [form.replace("@", name) for name in names for form in forms]


CLASSES = {
    "arithmetic and logic": [
        *each(THREE, f"@<|s> R, R, R{SHIFT}", f"@s R, R, R{SHIFT}", f"@<|s> R, R, {CONSTANT}"),
        *each("ands bics orrs eors adcs sbcs add mov movs mvns negs cmp cmn tst", "@ L, L"),
        *each("adds subs", "@ L, L, L", "@ L, L, #U7", "@ L, #U255"),
        *each("cmp cmn tst teq mvn mvns", f"@ R, R{SHIFT}", f"@ R, {CONSTANT}"),
        *each("mov movs", "@ R, R", f"@ R, {CONSTANT}", "@ L, #U255"),
        *each("addw subw", "@ R, R, #U4095"),
        *each("movw movt", "@ R, #U65535"),
        "add R, sp, #<0|4|1020|77>",
        "sub sp, #8; mov R, sp; add sp, #8",
        "<nop|nop.w>; adr<|.w> L, 1f; b save; .balign 4; 1:",
        "1: <nop|nop.w>; adr.w R, 1b",
        "<nop|nop.w>; <mov|add> R, pc",
        "msr apsr_<nzcvq|g|nzcvqg>, R",
    ],
    "shifts": [
        *each("lsl lsr asr ror", "@<|s> R, R, #N31", "@s L, L, #N31", "@s L, L", "@<|s> R, R, R"),
        *each("lsl lsr asr ror", "and A, A, #63; @s R, R, A"),
        *each("lsrs asrs", "@ R, R, #32", "@ L, L, #32"),
        "rrx<|s> R, R",
    ],
    "bit fields": [
        *each("ubfx sbfx bfi", "@ R, R, #U15, #N16", "@ R, R, #0, #32", "@ R, R, #31, #1"),
        "bfc R, #U15, #N16",
        *each("uxtb uxth sxtb sxth uxtb16 sxtb16", f"@ R, R{ROTATION}", "@ L, L"),
        *each("uxtab uxtah sxtab sxtah uxtab16 sxtab16", f"@ R, R, R{ROTATION}"),
        *each("clz rbit rev rev16 revsh", "@ R, R"),
        "pkhbt R, R, R<|, lsl #N31>",
        "pkhtb R, R, R, asr #<N31|32>",
    ],
    "multiplies": [
        *each("mul udiv sdiv smmul smmulr smulwb smulwt smuad smuadx smusd smusdx", "@ R, R, R"),
        *each("mla mls smmla smmlar smmls smmlsr smlawb smlawt", "@ R, R, R, R"),
        *each("smlad smladx smlsd smlsdx", "@ R, R, R, R"),
        *each("umull smull umlal smlal umaal smlald smlaldx smlsld smlsldx", "@ A, B, R, R"),
        *each("bb bt tb tt", "smul@ R, R, R", "smla@ R, R, R, R", "smlal@ A, B, R, R"),
        "muls r3, L, r3",
    ],
    "packed and saturating": [
        *each(PACKED, *(f"{prefix}@ R, R, R" for prefix in ("s", "u", "q", "uq", "sh", "uh"))),
        *each("sel usad8 qadd qsub qdadd qdsub", "@ R, R, R"),
        "usada8 R, R, R, R",
        "ssat R, #N32, R<|, lsl #N31|, asr #N31>",
        "usat R, #U31, R<|, lsl #N31|, asr #N31>",
        "ssat16 R, #N16, R",
        "usat16 R, #U15, R",
    ],
    "single loads and stores": [
        *each(SINGLE, BASE + "@ R, [A, #<|->N63]", BASE + "@ B, [A, #<|->N63]!"),
        *each(SINGLE, BASE + "add A, #U3; @ B, [A], #<|->N63", SCATTERED + "@ R, [A, #U63]"),
        *each(SINGLE, BASE + "and B, B, #7; @ R, [A, B, lsl #<2|3>]"),
        *each("ldrb ldrsb strb", BASE + "and B, B, #63; @ R, [A, B]"),
        *each(SINGLE, "constant r1, MIDDLE; movs r2, #U63; @ L, [r1, r2]"),
        *each(SINGLE[:5], "<nop|nop.w>; @ R, 1f; b save; .balign 4; 1: .word 0x89abcdef"),
        "b 2f; .balign 4; 1: .word 0x89abcdef; 2: <nop|nop.w>; ldr R, 1b",
    ],
    "multiple loads and stores": [
        *each("ldrd strd", BASE + "@ B, C, [A<|, #8|, #-20>]", BASE + "@ B, C, [A, #<8|-20>]!"),
        *each("ldrd strd", BASE + "@ B, C, [A], #<|->12", SCATTERED + "@ B, C, [A]"),
        *each("ldm stm ldmdb stmdb", "constant r8, MIDDLE; @ r8<|!>, {r0, r3-r5, r<9|12>}"),
        *each("ldm stm", "constant r1, MIDDLE; @ r1!, {r0, r2}"),
        "constant r1, MIDDLE; ldm r1, {r0-r2}",
        BASE + "ldrd A, B, [A]",
        "push {r0, r2, r<3|9>}; pop {r1, r4, r<5|12>}",
        "push {R}; pop {R}",
        "<nop|nop.w>; ldrd A, B, 1f; b save; .balign 4; 1: .word 0x89abcdef, 0x1234567",
    ],
    "floating-point registers": [
        *("vmov S, R", "vmov R, S", "vmov.f32 S, S", "vmov.f32 S, #<1.0|-0.125|31.0>"),
        *("vmov A, B, dU15", "vmov dU15, R, R", "vmov A, B, s5, s6", "vmov s5, s6, R, R"),
        *each("vldr vstr", BASE + "@ <S|dU15>, [A<|, #8|, #-20>]", SCATTERED + "@ S, [A]"),
        *each("vldm vstm", BASE + "@ A<|!>, {<s3-s9|d2-d4>}", BASE + "@db A!, {<s0-s31|d7>}"),
        "vpush {<s1-s4|d8-d9>}; vpop {<s20-s23|d0-d1>}",
        "<nop|nop.w>; vldr S, 1f; b save; .balign 4; 1: .word 0x89abcdef",
    ],
    "control flow": [
        *each(CONDITIONS, "b@<|.w> 1f; mvn R, R; 1:", "it @; <add|adds|lsl|mul>@ L, L"),
        "itete eq; addeq L, L; subne L, #U7; moveq L, #U255; cmpne L, L",
        "ittt hi; cmphi L, L; vmovhi S, R; bhi 1f; mvn R, R; 1:",
        "itt mi; pushmi {r0}; popmi {r1}",
        "and r2, r2, #1; cb<|n>z r2, 1f; mvn R, R; 1:",
        "and A, A, #1; tbb [pc, A]; 1: .byte 1, 3; mvn.w R, R",
        "and A, A, #1; tbh [pc, A, lsl #1]; .hword 2, 4; mvn.w R, R",
        "bl 1f; mov R, lr; b save; 1: mvn R, R; <bx lr|mov pc, lr|push {lr}; ldr pc, [sp], #4>",
        "adr A, 1f; add A, #1; blx A; mvn R, R; .balign 4; 1: mov R, lr",
        "<dmb|dsb|isb>",
    ],
}


def instantiate(template, chance):
    text = re.sub(r"<(.*?)>", lambda match: chance.choice(match[1].split("|")), template)
    text = re.sub(r"([UN])(\d+)", lambda m: str(chance.randint(m[1] == "N", int(m[2]))), text)
    distinct = dict(zip("ABCD", chance.sample(range(13), 4), strict=True))
    text = re.sub(r"\b[A-D]\b", lambda match: f"r{distinct[match[0]]}", text)
    ranges = {"R": ("r", 13), "L": ("r", 8), "S": ("s", 32)}
    return re.sub(
        r"\b[RLS]\b", lambda m: f"{ranges[m[0]][0]}{chance.randrange(ranges[m[0]][1])}", text
    )


def random_states(generator):
    shape = (STATES, STATE_WORDS)
    uniform = generator.integers(0, 1 << 32, shape)
    states = np.where(generator.random(shape) < 0.4, generator.choice(EDGES, shape), uniform)
    states[:, 13] = uniform[:, 13]
    return states.astype(np.uint32).view(np.uint8)


@pytest.mark.parametrize("name", CLASSES)
def test_class_agrees_with_unicorn(name, tmp_path):
    chance, generator = random.Random(name), np.random.default_rng(1)
    cases = [instantiate(template, chance) for template in CLASSES[name] for _ in range(VARIANTS)]
    source = [f"function case_{i}\n{case}\nb.w save" for i, case in enumerate(cases)]
    elf = link(tmp_path, "\n".join([FRAME, *source]))
    replay, board = replay_of(elf, "run_case"), Harness(elf).machine
    board.shared.stack_limit = board.image.symbol("stack").address

    def on_board(state, selector):
        board.restore(replay.snapshot)
        board.write("state", state.tobytes())
        board.write("case", selector.tobytes())
        board.finish_call()
        return np.frombuffer(board.read("state"), np.uint32).tolist()

    def replayed(states, selector):
        inputs = {"state": states, "case": np.tile(selector.view(np.uint8), (len(states), 1))}
        outputs = replay.run(inputs, {"state": 4 * STATE_WORDS}).outputs
        return outputs["state"].view(np.uint32).tolist()

    for index, case in enumerate(cases):
        entry = board.image.symbol(f"case_{index}").address | 1
        states = random_states(generator)
        # N, Z and V can only be read by branching, which traces must do one at a time.
        with_flags, without_flags = np.array([[entry, 1], [entry, 0]], np.uint32)
        for state in states:
            assert replayed(state[None], with_flags) == [on_board(state, with_flags)], case
        if name != "control flow":
            expected = [on_board(state, without_flags) for state in states]
            assert replayed(states, without_flags) == expected, case
