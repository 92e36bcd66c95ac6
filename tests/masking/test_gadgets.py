"""Runs the C checks on the host and on the emulated cores, which must agree share for share."""

import re
import struct
import subprocess
from pathlib import Path

import pytest

from hushsign.capture.emulator.harness import Harness

CHECKS = [
    name
    for source in sorted(Path(__file__).parent.glob("*_checks.c"))
    for name in re.findall(r"^int (check_\w+)\(void\)", source.read_text(), re.M)
    if name != "check_every_residue"
]


def run_on_host(program, names):
    """For each check, the line that failed (or 0) and the digest of the shares it saw."""
    lines = subprocess.check_output([program, *names], text=True).splitlines()
    return {name: tuple(map(int, line.split())) for name, line in zip(names, lines, strict=True)}


def failures(results):
    return {name: line for name, (line, _) in results.items() if line}


@pytest.mark.parametrize("shares", range(2, 9))
@pytest.mark.parametrize("parameter_set", [44, 65])  # one for each gamma2
def test_every_check_passes_on_the_host(checks_program, parameter_set, shares):
    assert len(CHECKS) > 10
    assert not failures(run_on_host(checks_program("host", parameter_set, shares), CHECKS))


@pytest.mark.parametrize("parameter_set", [44, 65, 87])
def test_decompose_and_bound_check_are_right_for_every_residue(checks_program, parameter_set):
    program = checks_program("host", parameter_set, 2)
    assert not failures(run_on_host(program, ["check_every_residue"]))


@pytest.mark.parametrize(
    ("cpu", "parameter_set", "shares"),
    [
        ("cortex-m4f", 65, 2),
        ("cortex-m4f", 44, 3),
        ("cortex-m4", 87, 2),
        ("cortex-m4", 65, 5),
        ("cortex-m3", 44, 4),
        ("cortex-m4f", 65, 8),
    ],
)
def test_assembly_gives_the_same_shares_as_portable_c(checks_program, cpu, parameter_set, shares):
    expected = run_on_host(checks_program("host", parameter_set, shares), CHECKS)
    harness = Harness(checks_program(cpu, parameter_set, shares))
    got = {}
    for name in CHECKS:
        harness.call("start_fixture", 1)
        line = harness.call(name).value
        got[name] = (line, *struct.unpack("<I", harness.machine.read("share_digest")))
    assert not failures(got)
    if shares == 2:  # Toffoli gates share the same result in another way
        del got["check_shake"], expected["check_shake"]
    assert got == expected


@pytest.mark.parametrize("shares", [2, 3])
def test_masked_shake256_matches_xkcp(checks_program, vectors, shares):
    text = (vectors / "xkcp" / "ShortMsgKAT_SHAKE256.txt").read_text()
    answers = [
        (bytes.fromhex(message)[: int(bits) // 8], squeezed)
        for bits, message, squeezed in re.findall(
            r"Len = (\d+)\sMsg = (\w+)\sSqueezed = (\w+)", text
        )
        if int(bits) % 8 == 0
    ]
    assert len(answers) == 256
    output = subprocess.check_output(
        [checks_program("host", 65, shares), "print_shake"],
        input=b"".join(bytes([len(message)]) + message for message, _ in answers),
    )
    assert output.decode().splitlines()[:-1] == [squeezed for _, squeezed in answers]
