"""What only the compiled code can show: what it leaves behind, and what steers it."""

import pytest
from core.library import cortex_m
from signer.api import Signer

from hushsign import Config
from hushsign.capture.campaign import EmulatedCampaign
from hushsign.capture.checks import timing_violations
from hushsign.capture.emulator.machine import SP
from hushsign.capture.experiment import Experiment

WIPED_BYTES = 2048
WATCHED_BYTES = 4 * WIPED_BYTES
BUILDS = [
    ("cortex-m4f", 65, 1),
    ("cortex-m4", 87, 1),
    ("cortex-m4f", 65, 2),
    ("cortex-m3", 44, 2, "hardened", "small"),
    ("cortex-m4f", 44, 2, "leveled"),
    ("cortex-m4", 44, 8),
]


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_stack_and_registers_are_wiped(build):
    signer = Signer(cortex_m(*build))
    machine = signer.library.harness.machine

    def residue(operation):
        """Runs on a painted stack. Returns the stack and the scratch registers afterwards."""
        bottom = machine.register(SP) - WATCHED_BYTES
        machine.write(bottom, b"\xa5" * WATCHED_BYTES)
        operation()
        stack = machine.read(bottom, WATCHED_BYTES).lstrip(b"\xa5")
        assert stack.startswith(bytes(WIPED_BYTES)), "something went deeper than the wipe"
        return stack, [machine.register(number) for number in (1, 2, 3, 12)]

    def residues(seed):
        _, key = signer.keygen(seed)
        secret = signer.join(key)
        return [
            residue(lambda: signer.keygen(seed)),
            residue(lambda: signer.split(secret)),
            residue(lambda: signer.sign_mu(key, bytes(64), seed)),
        ]

    assert residues(b"a" * 32) == residues(b"b" * 32)

    # The control: verification does not wipe.
    with pytest.raises(AssertionError, match="deeper than the wipe"):
        residue(lambda: signer.verify(bytes(signer.public_bytes), b"", b""))


@pytest.mark.parametrize("operation", ["keygen", "sign"])
@pytest.mark.parametrize("level", [44, 65])
def test_plain_profile_is_constant_time(level, operation):
    experiment = Experiment(operation, 1, "typical", Config(level, profile="plain"))
    assert list(timing_violations(EmulatedCampaign(experiment))) == []
