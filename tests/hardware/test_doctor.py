"""`hushsign doctor` finds each broken link, and names a remedy."""

import json

import pytest
import usb1

from hushsign.capture import toolchain
from hushsign.capture.config import Config

PLAIN = Config(profile="plain")


def test_a_sound_set_up_passes(attach, run):
    attach(Config(board="sam4s"), "husky")
    status, out, _ = run("doctor --board sam4s")
    assert status == 0
    assert [line.split()[0] for line in out.splitlines()] == ["ok"] * 9 + ["ready"]


def no_libusb():
    raise FileNotFoundError("cannot find a suitable libusb-1.0")


def lose_bytes(rig, patch):
    receive = rig.chip.receive
    patch.setattr(rig.chip, "receive", lambda data, measured: receive(data[:50], measured=measured))


def stall_rng(rig, patch):
    rig.chip.boot()
    rig.chip.emulated.machine.rng.fail("stalled")


def repeat_rng(rig, patch):
    boot = rig.chip.boot
    patch.setattr(rig.chip, "boot", lambda: (boot(), rig.chip.emulated.machine.rng.seed(1)))


@pytest.mark.parametrize(
    ("check", "damage", "advice"),
    [
        ("toolchain", lambda rig, patch: patch.setenv("PATH", ""), "gcc-arm"),
        ("USB library", lambda rig, patch: patch.setattr(usb1, "USBContext", no_libusb), "install"),
        ("scope", lambda rig, patch: setattr(rig, "plugged", False), "udev"),
        ("scope", lambda rig, patch: setattr(rig, "locked", False), "Could not lock"),
        ("clock", lambda rig, patch: patch.setattr(rig, "_per_cycle", lambda: 3), "ADC runs at"),
        ("firmware", lambda rig, patch: rig.chip.erase(), "hushsign flash --hardware"),
        ("serial link", lose_bytes, "cable"),
        ("RNG", stall_rng, "RNG_FAILED"),
        ("RNG", repeat_rng, "same key"),
        ("trigger", lambda rig, patch: setattr(rig, "trigger_wired", False), "PA12 reaches TIO4"),
        ("gain", lambda rig, patch: setattr(rig, "amplitude", 0), "SMA"),
    ],
)
def test_each_failure_comes_with_a_remedy(attach, run, monkeypatch, check, damage, advice):
    rig = attach(PLAIN)
    toolchain.compiler_macros.cache_clear()
    damage(rig, monkeypatch)
    status, out, _ = run("doctor --profile plain --json")
    (failure,) = [each for each in json.loads(out)["checks"] if each["status"] == "failed"]
    assert (status, failure["check"], bool(failure["remedy"])) == (1, check, True)
    assert advice in failure["detail"] + failure["remedy"]
