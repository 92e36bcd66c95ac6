"""r0 and bytes 1 and 2 of `cells`, at r1, are secret. Every register starts at zero."""

import pytest
from engine.assembly import link, replay_of, rows

OPEN = "push {lr}; add r0, r1, #8; mov r2, #1; bl hs_open_shares; pop {lr}"
# r2 becomes an order at r1 + 8, whose first index goes to r2.
PERMUTE = (
    "str r2, [r1, #8]; push {r0, r1, r3, lr}; add r0, r1, #8; mov r1, #2; bl hs_permute;"
    "pop {r0, r1, r3, lr}; ldrb r2, [r1, #8]"
)
MASK = "constant r3, RNG_STATUS; ldr r2, [r3, #4]; and r2, #1"
ORDER = f"{MASK}; {PERMUTE}"
BRANCH = "cbz r2, 1f; nop; 1:"
CASES = {
    "cbz r0, 1f; nop; 1:": "branch",
    "cmp r0, #1; beq 1f; 1:": "branch",
    "add lr, r0": "branch",
    "add r2, lr, r0; push {r2}; pop {pc}": "branch",
    "tbb [pc, r0]; .byte 1, 1": "branch",
    "cmp r0, #1; it eq; moveq r2, r3": "condition",
    "ldr r2, [r1, r0]": "address",
    "add r1, r0; strb r2, [r1]": "address",
    "udiv r2, r0, r1": "divide",
    "sdiv r2, r1, r0": "divide",
    # Ways for a secret to travel.
    f"ldrb r2, [r1, #2]; {BRANCH}": "branch",
    f"ldr r2, [r1]; {BRANCH}": "branch",
    f"strb r0, [r1, #8]; ldr r2, [r1, #5]; {BRANCH}": "branch",
    f"push {{r0, r3}}; pop {{r2, r3}}; {BRANCH}": "branch",
    f"vmov s3, r0; vpush {{d1}}; pop {{r0, r2}}; {BRANCH}": "branch",
    f"umlal r0, r2, r3, r3; {BRANCH}": "branch",
    f"mov r2, r0; bfi r2, r3, #0, #8; {BRANCH}": "branch",
    f"cmp r0, #1; movs r3, #0; adc r2, r3, r3; {BRANCH}": "branch",
    f"lsrs r3, r0, #1; rrx r2, r4; {BRANCH}": "branch",
    f"uadd8 r3, r0, r0; sel r2, r4, r5; {BRANCH}": "branch",
    "msr apsr_nzcvq, r0; bvs 1f; 1:": "branch",
    f"constant r3, RNG_STATUS; ldr r2, [r3, #4]; {BRANCH}": "branch",
    f"{OPEN}; ldr r2, [r1]; {BRANCH}": "branch",
    # An order may steer an address and nothing else, and nothing else may.
    f"{ORDER}; ldrb r3, [r1, r2]; strb r0, [r1, r2]": None,
    f"{ORDER}; add r1, #16; add r3, r2, #1; strb r3, [r1, r2]; ldrb r2, [r1]; {BRANCH}": None,
    f"{ORDER}; {BRANCH}": "branch",
    f"{ORDER}; add r1, #16; ldrb r2, [r1, r2]; {BRANCH}": "branch",
    f"{ORDER}; add r1, #16; strb r0, [r1, r2]; ldr r2, [r1]; {BRANCH}": "branch",
    f"{ORDER}; udiv r3, r1, r2": "divide",
    f"{ORDER}; add r2, r0; ldrb r3, [r1, r2]": "address",
    f"{ORDER}; mov r12, r2; {MASK}; add r2, r12; ldrb r3, [r1, r2]": "address",
    f"{MASK}; ldrb r3, [r1, r2]": "address",
    f"{MASK}; str r2, [r1, #16]; {PERMUTE}; ldr r2, [r1, #16]; ldrb r3, [r1, r2]": "address",
    f"mov r2, r0; {PERMUTE}": "address",
    # Clean code.
    "umull r2, r3, r0, r1": None,
    "eor r2, r0, r0, ror #3; mul r2, r2, r0; str r2, [r1]; udiv r3, r1, r1": None,
    f"ldrb r2, [r1]; ldrb r3, [r1, #3]; add r2, r3; {BRANCH}": None,
    f"mov r2, r0; mov r2, #1; {BRANCH}": None,
    f"strh r3, [r1, #1]; ldr r2, [r1]; {BRANCH}": None,
    f"push {{r0, r3}}; pop {{r0, r2}}; {BRANCH}": None,
    f"vmov s0, s1, r0, r3; vmov r2, s1; {BRANCH}": None,
    "cmp r0, #1; cmp r3, #1; bhi 1f; 1:": None,
    "cmp r3, #1; eors r2, r0; bcs 1f; 1:": None,
    f"constant r3, RNG_STATUS; ldr r2, [r3]; {BRANCH}": None,
    f"{OPEN}; ldr r2, [r1, #8]; {BRANCH}": None,
}
COMMON = """
variable cells, 24
function hs_open_shares
    ldrd r2, r3, [r1]
    eor r2, r3
    str r2, [r0]
    bx lr
function hs_permute
    ldrb r2, [r0]
    ldrb r3, [r0, r2]
    bx lr
function loop
    mov r3, #5
1:  udiv r2, r0, r3
    subs r3, #1
    bne 1b
    bx lr
"""


@pytest.fixture(scope="module")
def elf(tmp_path_factory):
    functions = [f"function case_{i}; {code}; bx lr" for i, code in enumerate(CASES)]
    return link(tmp_path_factory.mktemp("taint"), "\n".join([COMMON, *functions]))


def check(elf, function):
    secrets = [("r0", 0, 4), ("cells", 1, 2)]
    return replay_of(elf, function).check_constant_time({"r1": rows([0x2000_0100])}, secrets)


@pytest.mark.parametrize(("index", "code"), list(enumerate(CASES)), ids=list(CASES))
def test_taint(elf, index, code):
    expected = [CASES[code]] if CASES[code] else []
    assert [violation.kind for violation in check(elf, f"case_{index}")] == expected


@pytest.mark.parametrize("multiply", ["umull", "smull", "umlal", "smlal"])
def test_a_long_multiply_of_a_secret_is_a_violation_on_the_cortex_m3(tmp_path, multiply):
    code = f"{multiply} r2, r3, r1, r1; mla r2, r0, r0, r0; {multiply} r4, r5, r1, r0; bx lr"
    elf = link(tmp_path, f"variable cells, 4; function f; {code}", "-mcpu=cortex-m3")
    (violation,) = check(elf, "f")
    assert violation.kind == "long multiply"
    assert violation.site.instruction == f"{multiply} r4, r5, r1, r0"


def test_repeats_are_grouped_under_their_line(elf):
    (violation,) = check(elf, "loop")
    assert str(violation) == "secret divide at `udiv r2, r0, r3` in loop (snippet.s:14), 5 times"
