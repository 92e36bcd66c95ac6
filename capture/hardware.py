"""A real STM32F4 target on a ChipWhisperer Lite, Pro or Husky."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from io import StringIO
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.build import Firmware, build_firmware
from hushsign.capture.config import CLOCK_HZ, Config
from hushsign.capture.device import Device
from hushsign.capture.errors import (
    HardwareError,
    HushsignError,
    InputError,
    LinkError,
    TargetError,
)
from hushsign.capture.protocol import import_chipwhisperer

_RESET_SECONDS = 0.05
_MAX_OFFSET = (1 << 32) - 1


class _Model(NamedTuple):
    max_samples: int
    bits: int
    reports_errors: bool


_MODELS = {
    "ChipWhisperer Lite": _Model(24_400, 10, reports_errors=False),
    "ChipWhisperer Pro": _Model(96_000, 10, reports_errors=False),
    "ChipWhisperer Husky": _Model(131_070, 12, reports_errors=True),
    "ChipWhisperer Husky Plus": _Model(327_828, 12, reports_errors=True),
}


class Capture(NamedTuple):
    """ADC codes of one run, and its output. The trigger was high for `operation_samples`."""

    trace: NDArray[np.int16]
    output: bytes
    operation_samples: int


class HardwareBoard:
    """The scope, set up for the CW308, and the target that it clocks and resets."""

    def __init__(self, firmware: Firmware, serial_number: str | None = None) -> None:
        if firmware.config.chip.emulated_only:
            raise InputError(f"the board {firmware.config.board} exists only in the emulator")
        self.firmware = firmware
        with _library_errors("cannot open a ChipWhisperer"):
            self.scope: Any = import_chipwhisperer().scope(sn=serial_number)
        with ExitStack() as on_failure, _library_errors("cannot set up the scope"):
            on_failure.callback(self.scope.dis)
            name = self.scope.get_name()
            if name not in _MODELS:
                raise HardwareError(f"a {name} cannot drive this target: use a Lite, Pro or Husky")
            self.model = _MODELS[name]
            self.scope.default_setup(verbose=False)
            on_failure.pop_all()

    def flash(self) -> None:
        """Erase the whole chip, then write and verify the firmware."""
        chipwhisperer = import_chipwhisperer()
        programmer = chipwhisperer.programmers.STM32FProgrammer
        # The programmer prints its progress, which would spoil a command's own output.
        with _library_errors("cannot flash the target"), redirect_stdout(StringIO()):
            chipwhisperer.program_target(self.scope, programmer, str(self.firmware.hex))

    def reset(self) -> None:
        """Pulse the target's reset line."""
        with _library_errors("cannot reset the target"):
            for level in ("low", "high_z"):
                self.scope.io.nrst = level
                time.sleep(_RESET_SECONDS)

    def close(self) -> None:
        """Reset the target, which erases its key, and release the scope."""
        try:
            self.reset()
        finally:
            self.scope.dis()


def connect(
    firmware: Config | Firmware, *, serial_number: str | None = None, reflash: bool = False
) -> Device[HardwareBoard]:
    """Open the attached board, and flash it unless it already runs this very build."""
    if isinstance(firmware, Config):
        firmware = build_firmware(firmware)
    board = HardwareBoard(firmware, serial_number)
    with ExitStack() as on_failure, _library_errors("cannot reach the target"):
        on_failure.callback(board.scope.dis)
        device = Device(board)
        if reflash or not _runs_its_firmware(device):
            board.flash()
            if not _runs_its_firmware(device):
                raise HardwareError("the target was flashed but does not answer: check its clock")
        on_failure.pop_all()
    return device


def flash(firmware: Config | Firmware, *, serial_number: str | None = None) -> None:
    """Write the firmware to the attached board and check that it starts."""
    connect(firmware, serial_number=serial_number, reflash=True).close()


def capture_trace(
    device: Device[HardwareBoard],
    name: str,
    data: bytes,
    *,
    samples: int | None = None,
    offset: int = 0,
) -> Capture:
    """Run an operation and record `samples` (by default a full buffer), from `offset` on.

    Any failure raises an error instead of returning a trace, and the device stays usable;
    if the exchange itself broke, the target is reset and its key has to be loaded again.
    """
    scope, model = device.board.scope, device.board.model
    samples = model.max_samples if samples is None else int(samples)
    if not 8 <= samples <= model.max_samples:
        raise InputError(f"this scope records 8 to {model.max_samples:,} samples, not {samples:,}")
    if not 0 <= offset <= _MAX_OFFSET:
        raise InputError(f"an offset is 0 to {_MAX_OFFSET:,} samples, not {offset:,}")

    with _library_errors("the capture failed"):
        try:
            operation = device.stage(name, data)
            scope.adc.samples, scope.adc.offset = samples, int(offset)
            if model.reports_errors:
                scope.adc.errors = 0
            scope.arm()
            device.start(operation)
            # After a timeout the library forces a trigger, and the trace looks plausible.
            if scope.capture():
                raise LinkError("the scope saw no trigger, or delivered too few samples")
            output = device.finish(operation)
            cycles = device.cycles()
        except (TargetError, InputError):
            raise
        except Exception:
            device.reset()
            raise
        trace = np.array(scope.get_last_trace(as_int=True), np.int16)
        problems = model.reports_errors and scope.adc.errors
        samples_per_cycle = round(scope.clock.adc_freq / CLOCK_HZ)

    if problems:
        raise HardwareError(f"the scope reports: {problems}")
    if len(trace) != samples:
        raise HardwareError(f"the scope delivered {len(trace):,} of {samples:,} samples")
    if trace.min() <= 0 or trace.max() >= (1 << model.bits) - 1:
        raise HardwareError("the trace is clipped: lower device.board.scope.gain.db")
    # The scope's own count of the trigger's length is not always cleared between captures.
    return Capture(trace, output, cycles * samples_per_cycle)


def _runs_its_firmware(device: Device[HardwareBoard]) -> bool:
    device.reset()
    try:
        return device.identify().build_id == device.board.firmware.build_id
    except (LinkError, TargetError):
        return False


@contextmanager
def _library_errors(what: str) -> Iterator[None]:
    """Name what failed: chipwhisperer and libusb raise exceptions of many unrelated types."""
    try:
        yield
    except HushsignError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise HardwareError(f"{what}: {cause}") from error
