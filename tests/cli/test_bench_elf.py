import csv
import json
import subprocess
from pathlib import Path

import pytest

import hushsign
from hushsign.capture.toolchain import CROSS_COMPILER

FUNCTIONS = {
    "spin": "1: subs r0, #1; bne 1b; bx lr",
    "outer": "push {r4, lr}; bl spin; pop {r4, pc}",
    "store": "str r1, [r0]; bx lr",
    "identity": "bx lr",
    "apply": "mov r2, r0; mov r0, r1; bx r2",
    "count": "ldr r1, [r0]; adds r1, #1; str r1, [r0]; mov r0, r1; b spin",
}


def spin_cycles(turns):
    """A subtraction and a taken branch each turn, the last not taken, and the return."""
    return 4 * turns - 2 + 4


@pytest.fixture
def bench(run):
    lines = [".syntax unified", ".thumb"]
    for name, body in FUNCTIONS.items():
        lines += [".balign 4", f".type {name}, %function", f"{name}:", *body.split(";")]
    Path("code.s").write_text("\n".join([*lines, ".data", "answer: .word 42", ""]))
    compiler = [CROSS_COMPILER, "-mcpu=cortex-m3", "-nostdlib", "code.s"]
    subprocess.run([*compiler, "-Wl,-e,0", "-o", "code.elf"], check=True)
    subprocess.run([*compiler, "-c"], check=True)
    return lambda line: run(f"bench --elf code.elf {line}")


def test_a_call_costs_what_was_counted_by_hand(bench):
    text = bench("--call outer 100 --csv profile.csv").out
    outer = 3 + 3 + 6
    assert f"outer: {outer + spin_cycles(100)} modelled cycles on the cortex-m3" in text
    rows = csv.DictReader(Path("profile.csv").read_text().splitlines())
    own = {row["function"]: int(row["exclusive"]) for row in rows}
    assert own == {"outer": outer, "spin": spin_cycles(100)}


def test_set_up_calls_are_not_timed_and_their_results_can_be_passed_on(bench):
    timing = json.loads(bench("--buffer n=4 --setup store n 0x10 --call spin n.word --json").out)
    assert timing["cycles"] == [spin_cycles(16)]
    assert "buffers" not in timing


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("--call identity -5", -5),
        ("--call identity answer.word", 42),
        ("--call apply identity 7", 7),
        ("--buffer x=hex:01020000 --call identity x.word", 0x0201),
        ("--buffer x=@code.elf --call identity x.word", int.from_bytes(b"\x7fELF", "little")),
    ],
)
def test_arguments(bench, line, value):
    assert json.loads(bench(f"{line} --json").out)["returned"] == [value]


def test_repeated_calls_share_their_memory(bench):
    timing = hushsign.bench_elf("code.elf", ["count", "n"], buffers={"n": bytes(4)}, repeat=3)
    first = timing.sample.cycles[0]
    assert timing.sample.cycles == [first, first + 4, first + 8]
    assert timing.buffers == {"n": b"\3\0\0\0"}
    assert "mean of 3 calls" in str(timing)


def test_each_mistake_gives_one_line_with_its_cause(bench, run):
    image = Path("code.elf").read_bytes()
    Path("cut.elf").write_bytes(image[:-100])
    causes = {
        "": "exactly one --call",
        "--call spin 1 --call outer 1": "exactly one --call",
        "--call spn": "no function 'spn'; did you mean spin?",
        "--call answer": "not Thumb code",
        "--call spin n": "no integer, buffer or symbol",
        "--call spin 4294967296": "32 bits",
        "--call store 0 0": "unmapped address",
        "--call store n 1 --buffer n=2": "wrote past the 2 bytes of the buffer n",
        "--call spin 1 --buffer n=many": "=SIZE",
        "--call spin 1 --buffer n=@/dev/zero": "1,048,576 bytes",
        "--call spin 1 --buffer n=1 --buffer n=2": "twice",
        "--call spin 1 --shares 3": "--shares does not apply",
        "--call spin 1 --csv code.elf --force": "same file",
        "--call spin --elf code.s": "as an ELF file",
        "--call spin --elf code.o": "not a linked Arm executable",
        "--call spin --elf cut.elf": "ELF file",
        "--call spin --elf missing": "No such file",
        "--call spin --elf .": "not a regular file",
    }
    for line, cause in causes.items():
        result = bench(line)
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1), line
        assert cause in result.err
    assert "needs --elf" in run("bench --call spin").err
    assert Path("code.elf").read_bytes() == image
