"""The hardware path, through the library's real serial and programmer classes.

The scope is a mock with the attributes of the real classes, and the target is emulated.
"""

from pathlib import Path
from unittest.mock import create_autospec

import numpy as np
import pytest

from hushsign.capture import hardware
from hushsign.capture.build import build_firmware
from hushsign.capture.chips import LARGE_RAM_BOARD
from hushsign.capture.config import Config
from hushsign.capture.emulator.board import EmulatedBoard
from hushsign.capture.errors import HardwareError, InputError, LinkError, TargetError
from hushsign.capture.protocol import import_chipwhisperer

CONFIG = Config(profile="plain")
SEED = bytes(32)
MID_SCALE = 500


class Bench:
    """A scope and a chip, which is blank until it is flashed."""

    def __init__(self):
        from chipwhisperer.capture.scopes import OpenADC, _OpenADCInterface
        from chipwhisperer.capture.scopes.cwhardware.ChipWhispererExtra import GPIOSettings
        from chipwhisperer.hardware.naeusb.programmer_stm32fserial import STM32FSerial
        from chipwhisperer.hardware.naeusb.serial import USART

        self.chip = None
        self.bootloader = create_autospec(STM32FSerial, instance=True)
        self.bootloader.find.return_value = (0x413, None)
        self.bootloader.program.side_effect = self.program
        self.scope = scope = create_autospec(OpenADC, instance=True)
        scope.adc = create_autospec(_OpenADCInterface.TriggerSettings, spec_set=True, instance=True)
        scope.clock = create_autospec(_OpenADCInterface.ClockSettings, spec_set=True, instance=True)
        scope.io = create_autospec(GPIOSettings, spec_set=True, instance=True)
        type(scope.io).nrst = property(lambda _: "high_z", lambda _, level: self.drive_reset(level))
        scope.scopetype = type("Interface", (), {"serialstm32f": self.bootloader})
        scope.clock.adc_freq = 29_538_459
        scope.get_name.return_value = "ChipWhisperer Lite"
        scope._get_usart.return_value = USART(self)
        scope._getNAEUSB.return_value = self
        scope.arm.side_effect = self.arm
        scope.capture.side_effect = self.capture
        scope.get_last_trace.side_effect = lambda as_int: self.trace
        self.level = MID_SCALE

    def program(self, filename, memtype, verify):
        firmware = build_firmware(CONFIG)
        assert (Path(filename), verify) == (firmware.hex, True)
        print("progress")
        self.chip = EmulatedBoard(firmware)

    def drive_reset(self, level):
        assert level in ("low", "high_z")
        if level == "low" and self.chip:
            self.chip.reset()

    def arm(self):
        self.triggers = self.chip.machine.shared.trigger_count

    def capture(self):
        self.chip.machine.run()
        self.trace = np.full(self.scope.adc.samples, self.level, np.uint16)
        return self.chip.machine.shared.trigger_count != self.triggers + 1

    def check_feature(self, name):
        return name == "SERIAL_200_BUFFER"

    def sendCtrl(self, request, value, data):  # noqa: N802
        if request == 0x1A and self.chip:
            self.chip.scope.write(data)

    def readCtrl(self, request, value, length):  # noqa: N802
        if request == 0x1A:
            return self.chip.scope.read(length, 0)
        return [self.chip.scope.inWaiting() if self.chip else 0]


@pytest.fixture
def bench(monkeypatch):
    chipwhisperer = import_chipwhisperer()
    bench = Bench()
    monkeypatch.setattr(chipwhisperer, "scope", lambda sn: bench.scope)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    return bench


def test_a_blank_chip_is_flashed_once_and_then_signs(bench, capsys):
    hardware.connect(CONFIG).close()
    with hardware.connect(CONFIG) as device:
        public_key = device.keygen().public_key
        assert device.verify(public_key, b"message", device.sign(b"message"))
    assert bench.bootloader.program.call_count == 1
    assert bench.scope.dis.call_count == 2
    assert capsys.readouterr().out == ""
    hardware.flash(CONFIG)
    assert bench.bootloader.program.call_count == 2


def test_another_build_is_replaced(bench):
    bench.chip = EmulatedBoard(build_firmware(Config(44, profile="plain")))
    assert hardware.connect(CONFIG).identify().set == 65


def test_failures_to_connect_are_named_and_release_the_scope(bench):
    bench.bootloader.program.side_effect = None
    with pytest.raises(HardwareError, match="flashed but does not answer"):
        hardware.connect(CONFIG)
    bench.bootloader.find.side_effect = OSError("Could not detect STM32F")
    with pytest.raises(HardwareError, match="cannot flash the target: Could not detect"):
        hardware.connect(CONFIG)
    bench.scope.get_name.return_value = "ChipWhisperer Nano"
    with pytest.raises(HardwareError, match="Nano cannot drive"):
        hardware.connect(CONFIG)
    assert bench.scope.dis.call_count == 3


def test_no_scope_and_an_emulated_part_are_refused(bench, monkeypatch):
    def no_scope(sn):
        raise OSError("Could not find ChipWhisperer.\nIs it connected?")

    monkeypatch.setattr(import_chipwhisperer(), "scope", no_scope)
    with pytest.raises(HardwareError, match=r"cannot open a ChipWhisperer: .*\. Is it connected"):
        hardware.connect(CONFIG)
    with pytest.raises(InputError, match="only in the emulator"):
        hardware.connect(Config(profile="plain", board=LARGE_RAM_BOARD))


def test_a_capture_gives_the_trace_the_output_and_the_length(bench):
    device = hardware.connect(CONFIG)
    capture = hardware.capture_trace(device, "keygen", SEED, offset=np.int64(7))
    assert capture.trace.dtype == np.int16
    assert capture.trace.tolist() == [MID_SCALE] * 24_400
    assert type(bench.scope.adc.offset) is int
    assert capture.operation_samples == 4 * device.cycles()
    assert capture.output.startswith(device.keygen(SEED).public_key)
    with pytest.raises(InputError, match="24,400 samples"):
        hardware.capture_trace(device, "keygen", SEED, samples=24_401)


def test_a_failed_capture_gives_no_trace_and_the_next_one_works(bench):
    device = hardware.connect(CONFIG)

    def capture():
        return hardware.capture_trace(device, "keygen", SEED, samples=100)

    bench.scope.capture.side_effect = lambda: bench.capture() or True
    with pytest.raises(LinkError, match="no trigger"):
        capture()
    bench.scope.capture.side_effect = OSError("No such device")
    with pytest.raises(HardwareError, match="No such device"):
        capture()
    bench.scope.capture.side_effect = bench.capture
    for bench.level in (0, 1023):
        with pytest.raises(HardwareError, match="clipped"):
            capture()
    bench.level = MID_SCALE
    with pytest.raises(TargetError, match="BAD_KEY"):
        hardware.capture_trace(device, "sign", b"\xff" * device.operations["sign"].input_bytes)
    assert len(capture().trace) == 100


def test_husky_has_twelve_bits_and_its_errors_count(bench):
    bench.scope.get_name.return_value = "ChipWhisperer Husky"
    bench.level = 2048
    device = hardware.connect(CONFIG)
    assert len(hardware.capture_trace(device, "keygen", SEED).trace) == 131_070

    def overflow():
        bench.scope.adc.errors = "fast FIFO overflow, "
        return bench.capture()

    bench.scope.capture.side_effect = overflow
    with pytest.raises(HardwareError, match="FIFO overflow"):
        hardware.capture_trace(device, "keygen", SEED)
