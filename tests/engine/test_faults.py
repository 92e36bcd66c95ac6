"""Code that cannot be replayed is an error that names the instruction."""

import pytest
from engine.assembly import link, replay_of, rows

from hushsign.capture.errors import InputError
from hushsign.capture.leakage import DivergenceError, ReplayError

CELLS = 0x2000_0100


@pytest.mark.parametrize(
    ("code", "r0", "error", "message"),
    [
        ("vadd.f32 s0, s1, s2", [0], ReplayError, "not support .* `vadd s0, s1, s2`"),
        ("mrs r0, apsr", [0], ReplayError, "not support .* `mrs r0, apsr`"),
        ("msr primask, r0", [0], ReplayError, "not support .* `msr primask, r0`"),
        ("add pc, r0", [0], ReplayError, "not support .* `add pc, r0`"),
        ("ldrex r0, [r0]", [CELLS], ReplayError, "not support .* `ldrex"),
        ("ldr r0, [r0]", [0x4000_0000], ReplayError, "no memory .* 0x40000000 at `ldr"),
        ("str r0, [r0]", [0x4000_0000], ReplayError, "no memory .* 0x40000000 at `str"),
        ("ldr r0, [r0]", [CELLS, 0], ReplayError, "no memory .* 0x00000000 at `ldr"),
        ("str r0, [r0]", [0x6200_0000], ReplayError, "read-only 0x62000000 at `str"),
        ("ldrd r0, r1, [r0]", [CELLS + 2], ReplayError, "unaligned 0x20000102 at `ldrd"),
        ("bx r0", [0x0800_0000], ReplayError, "without the Thumb bit, at `bx r0`"),
        ("bx r0", [0x0900_0001], ReplayError, "no memory .* 0x09000000 at `bx r0`"),
        ("1: b 1b", [0], ReplayError, "still running"),
        ("cbz r0, 1f; nop; 1:", [0, 1], DivergenceError, "branch differently at `cbz"),
        ("cmp r0, #0; it eq; moveq r1, r2", [0, 1], DivergenceError, "IT condition at `moveq"),
        ("ldr r0, [r0]", [CELLS, CELLS + 1], DivergenceError, "straddles two words at `ldr"),
    ],
)
def test_fault(tmp_path, code, r0, error, message):
    elf = link(tmp_path, f"variable cells, 8; function f; {code}; bx lr")
    with pytest.raises(error, match=rf"{message}.* in f \(snippet.s:1\)"):
        replay_of(elf, "f", max_instructions=1000).run({"r0": rows(r0)})


@pytest.mark.parametrize(
    ("code", "recorded", "other"),
    [
        ("cmp r0, #0; it eq; nopeq; mov r0, r1", 0, 1),
        ("ldr r0, [r0]", CELLS, CELLS + 1),
        ("ldr r0, [r0]", CELLS + 1, CELLS),
        ("cmp r0, #0; it eq; bxeq lr; mov r0, r1", 1, 0),
    ],
)
def test_a_batch_that_agrees_must_still_match_the_reference(tmp_path, code, recorded, other):
    replay = replay_of(link(tmp_path, f"variable cells, 8; function f; {code}; bx lr"), "f")
    reference = replay.record({"r0": rows([recorded])})
    with pytest.raises(DivergenceError, match="leave the reference"):
        replay.traces(reference, {"r0": rows([other, other])})


def test_a_trigger_that_never_rises_is_not_an_empty_trace(tmp_path):
    replay = replay_of(link(tmp_path, "function f; mov r0, r1; bx lr"), "f", triggered=True)
    with pytest.raises(InputError, match="trigger never rose"):
        replay.traces(replay.record({}), {})
