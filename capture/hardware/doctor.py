"""Checks each link from the compiler to the ADC, and says how to mend a broken one."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Literal, NamedTuple

import usb1

from hushsign.capture.build import Firmware
from hushsign.capture.config import BAUD, CLOCK_HZ, Config, require_config
from hushsign.capture.device import Device
from hushsign.capture.errors import HardwareError, library_errors
from hushsign.capture.hardware.board import (
    HardwareBoard,
    needs_flashing,
    real_firmware,
    write_firmware,
)
from hushsign.capture.hardware.recorder import Recorder
from hushsign.capture.hardware.scope import SERIAL_NUMBER_VARIABLE, Scope
from hushsign.errors import HushsignError

_ROUND_TRIPS = 100
_SAMPLES = range(5000)


class Finding(NamedTuple):
    """A check is skipped once one that it builds on has failed."""

    check: str
    status: Literal["ok", "failed", "skipped"]
    detail: str = ""
    remedy: str = ""


class _Check(NamedTuple):
    name: str
    run: Callable[[], str]
    needs: tuple[str, ...]
    remedy: str


def doctor(config: Config | None = None) -> Iterator[Finding]:
    """Check the set-up for `config`. Only another hushsign build is ever flashed over."""
    config = require_config(config or Config())
    passed: set[str] = set()
    with ExitStack() as stack:
        for check in _Examination(config, stack).checks():
            if not passed.issuperset(check.needs):
                yield Finding(check.name, "skipped")
                continue
            try:
                finding = Finding(check.name, "ok", check.run())
                passed.add(check.name)
            except HushsignError as error:
                finding = Finding(check.name, "failed", str(error), check.remedy)
            yield finding


class _Examination:
    firmware: Firmware
    scope: Scope
    device: Device[HardwareBoard]

    def __init__(self, config: Config, stack: ExitStack) -> None:
        self._config, self._stack = config, stack

    def checks(self) -> list[_Check]:
        libusb = "brew install libusb" if sys.platform == "darwin" else "apt install libusb-1.0-0"
        pin = "PA7" if self._config.board == "sam4s" else "PA12"
        return [
            _Check("toolchain", self._toolchain, (), "install what is missing, or change options"),
            _Check("USB library", self._usb_library, (), f"run `{libusb}`"),
            _Check(
                "scope",
                self._scope,
                ("USB library",),
                "plug in a Lite, Pro or Husky and close other programs that use it; on Linux, "
                f"install NewAE's udev rules; among several, name one in {SERIAL_NUMBER_VARIABLE}",
            ),
            _Check("clock", self._clock, ("scope",), "unplug the scope and plug it in again"),
            _Check(
                "firmware",
                self._firmware,
                ("toolchain", "clock"),
                "if it has been flashed, check --board, the target's power, the 20-pin cable "
                "and that its clock comes from HS2 (jumper J3 of a CW308)",
            ),
            _Check("serial link", self._serial_link, ("firmware",), "reseat the 20-pin cable"),
            _Check("RNG", self._rng, ("serial link",), "check the target's supply and clock"),
            _Check("trigger", self._trigger, ("RNG",), f"check that {pin} reaches TIO4"),
            _Check("gain", self._gain, ("trigger",), "check the SMA cable from the target's shunt"),
        ]

    def _toolchain(self) -> str:
        self.firmware = real_firmware(self._config)
        return f"built {self.firmware.config}"

    @library_errors("libusb does not load")
    def _usb_library(self) -> str:
        with usb1.USBContext():
            return "libusb loads"

    def _scope(self) -> str:
        self.scope = Scope()
        self._release = self._stack.enter_context(ExitStack())
        self._release.callback(self.scope.close)
        return f"{self.scope.name}, serial number {self.scope.serial_number}"

    def _clock(self) -> str:
        self.scope.set_sampling(4, stream=False)
        return f"{CLOCK_HZ / 1e6:.2f} MHz, with the ADC locked to it"

    def _firmware(self) -> str:
        self.device = Device(HardwareBoard(self.firmware, self.scope))
        if replaced := needs_flashing(self.device):
            write_firmware(self.device)
        self._release.pop_all()
        self._release.enter_context(self.device)
        return f"build {self.firmware.build_id}{', in place of another' if replaced else ''}"

    def _serial_link(self) -> str:
        for _ in range(_ROUND_TRIPS):
            self.device.link.upload(bytes(range(245)))
            self.device.identify()
        return f"{2 * _ROUND_TRIPS} exchanges at {BAUD:,} baud without an error"

    def _rng(self) -> str:
        keys = set()
        for _ in range(2):
            self.device.reset()
            keys.add(self.device.keygen().public_key)
        if len(keys) == 1:
            raise HardwareError("the target generates the same key after each reset")
        source = "the chip's RNG" if self._config.chip.has_rng else "the host's seeds"
        return f"two different keys from {source}"

    def _trigger(self) -> str:
        operation = "keccak" if "keccak" in self.device.operations else "keygen"
        self._recorder = Recorder(self.device, operation)
        self._input = bytes(self.device.operations[operation].input_bytes)
        samples = self._recorder.trial(self._input, _SAMPLES).triggered_samples
        return f"seen; {operation} takes {samples // self.scope.samples_per_cycle:,} cycles"

    def _gain(self) -> str:
        swing = self._recorder.adjust_gain(self._input, _SAMPLES)
        return f"at {self.scope.gain():g} dB the signal takes {swing:.0%} of the ADC's range"
