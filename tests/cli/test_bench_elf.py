import csv
import io
import json
import random
import subprocess
from pathlib import Path

import pytest

import hushsign
from hushsign.analysis.cycles.tables import csv_table
from hushsign.capture.toolchain import CROSS_COMPILER

FUNCTIONS = {
    "spin": "1: subs r0, #1; bne 1b; bx lr",
    "outer": "push {r4, lr}; bl spin; pop {r4, pc}",
    "store": "str r1, [r0]; bx lr",
    "identity": "bx lr",
    "apply": "mov r2, r0; mov r0, r1; bx r2",
    "count": "ldr r1, [r0]; adds r1, #1; str r1, [r0]; mov r0, r1; b spin",
    "stuck": "push {r4, lr}; bl forever; pop {r4, pc}",
    "forever": "b forever",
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
        "--call spin 1 --buffer n=-1": "=SIZE",
        "--call spin 1 --buffer n=@code.s --csv code.s --force": "same file",
        "--call spin 1 --repeat 0": "1 to 1,000,000",
        "--call stuck --max-cycles 1000": "within 1,000 cycles; it was in forever",
        "--call spin 1 --shares 3": "--shares does not apply",
        "--call spin 1 --csv code.elf --force": "same file",
        "--call spin --elf code.s": "as an ELF file",
        "--call spin --elf code.o": "link it first",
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


def link(source, *flags):
    Path("other.c").write_text(source)
    command = [CROSS_COMPILER, "-O1", "-g", "-nostdlib", "-Wl,-e,0", "other.c", *flags]
    subprocess.run([*command, "-o", "other.elf"], check=True)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-mcpu=cortex-m0", "not built for a Cortex-M3 or M4"),
        ("-mcpu=cortex-m33", "not built for a Cortex-M3 or M4"),
        ("-mcpu=cortex-m7 -mfloat-abi=hard", "not built for a Cortex-M3 or M4"),
        ("-mcpu=cortex-a9 -mthumb", "not built for a Cortex-M3 or M4"),
        ("-mcpu=cortex-m4 -mbig-endian", "little-endian"),
        ("-mcpu=cortex-m4 -s", "stripped"),
        ("-mcpu=cortex-m4 -DBIG", "256 MiB of memory"),
    ],
)
def test_a_file_that_the_model_does_not_fit_is_refused(run, flags, cause):
    link("int f(void) { return 1; }\n#ifdef BIG\nchar big[1 << 30];\n#endif", *flags.split())
    result = run("bench --elf other.elf --call f")
    assert result.status == 2
    assert cause in result.err


def test_a_name_that_two_functions_have_cannot_be_called(run):
    twin = "static __attribute__((used)) int twin(void) { return 1; }"
    Path("twin.c").write_text(twin)
    link(twin, "twin.c", "-mcpu=cortex-m4")
    assert "2 functions are named twin" in run("bench --elf other.elf --call twin").err


def test_a_damaged_file_is_timed_or_refused_in_one_line(run):
    link("void f(void) { __builtin_trap(); }", "-mcpu=cortex-m4")
    image, rng, errors = Path("other.elf").read_bytes(), random.Random(1), []
    for _ in range(40):
        damaged = bytearray(image)
        for _ in range(8):  # The tables and the debug information come last.
            damaged[-rng.randrange(1, 2000)] = rng.randrange(256)
        Path("damaged.elf").write_bytes(damaged)
        errors.append(run("bench --elf damaged.elf --call f --max-cycles 10000").err)
    assert all(error.count("\n") == 1 for error in errors)
    assert any("is damaged" in error for error in errors)


@pytest.mark.parametrize(
    ("call", "options"),
    [
        ("spin", {}),
        (["spin", 1.5], {}),
        (["spin", "n"], {"buffers": {"n": "text"}}),
        (["spin", "n"], {"buffers": {"n": 4}}),
        (["spin", 1], {"setup": ["spin", 1]}),
        (["spin", 1], {"repeat": "2"}),
    ],
)
def test_python_arguments_of_the_wrong_type_are_refused(bench, call, options):
    with pytest.raises(hushsign.HushsignError):
        hushsign.bench_elf("code.elf", call, **options)


def test_a_spreadsheet_reads_names_as_text():
    converted = ["=1+1", "+a", "-a", "@SUM(A1)", "\t=a", " =a", "1e5", "007", "TRUE", "dec2"]
    kept = ["hs_ntt", "_start", "decode2", "99th percentile", "a,=b", "a\r=b", 'a"b']
    text = csv_table(["name", "cycles"], [[name, -1] for name in converted + kept])
    names = [f"'{name}" for name in converted] + kept
    assert list(csv.reader(io.StringIO(text, newline="")))[1:] == [[n, "-1"] for n in names]
