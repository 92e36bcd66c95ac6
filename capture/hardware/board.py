"""The target behind the scope: what it runs, and when it may be flashed."""

import time
from contextlib import ExitStack

from hushsign.capture.build import Firmware, build_firmware
from hushsign.capture.config import Config
from hushsign.capture.device import Device, Identity
from hushsign.capture.errors import (
    HardwareError,
    InputError,
    LinkError,
    TargetError,
    library_errors,
)
from hushsign.capture.hardware.programmer import program
from hushsign.capture.hardware.scope import Scope

# NewAE's figures for each half of a reset pulse.
_RESET_SECONDS, _SAM4S_RESET_SECONDS = 0.05, 0.25
_PROBES = 2


class HardwareBoard:
    """A target that `instrument` clocks and resets. `scope` is chipwhisperer's object for it."""

    def __init__(self, firmware: Firmware, instrument: Scope) -> None:
        self.firmware, self.instrument, self.scope = firmware, instrument, instrument.driver

    @library_errors("cannot reset the target")
    def reset(self) -> None:
        """Pulse the target's reset line."""
        is_sam4s = self.firmware.config.board == "sam4s"
        for level in ("low", "high_z"):
            self.scope.io.nrst = level
            time.sleep(_SAM4S_RESET_SECONDS if is_sam4s else _RESET_SECONDS)

    def close(self) -> None:
        """Reset the target, which erases its key, and release the scope."""
        try:
            self.reset()
        except HardwareError:
            pass  # The scope is gone, and the target's clock with it. Keep the first error in view.
        finally:
            self.instrument.close()


def connect(firmware: Config | Firmware, *, erase: bool = False) -> Device[HardwareBoard]:
    """Open the attached board, replacing another hushsign build if it runs one.

    A chip that runs anything else is flashed only with `erase`.
    """
    firmware = real_firmware(firmware)
    try:
        scope = Scope()
    except HardwareError as error:
        error.add_note("`hushsign doctor` checks the set-up")
        raise
    with ExitStack() as on_failure:
        on_failure.callback(scope.close)
        device = Device(HardwareBoard(firmware, scope))
        if erase or needs_flashing(device):
            write_firmware(device)
        on_failure.pop_all()
    return device


def flash(firmware: Config | Firmware) -> None:
    """Erase the attached chip, whatever it holds, write the firmware and check that it starts."""
    connect(firmware, erase=True).close()


def real_firmware(firmware: Config | Firmware, trigger: str | None = None) -> Firmware:
    config = firmware if isinstance(firmware, Config) else firmware.config
    if config.chip.emulated_only:
        raise InputError(f"the board {config.board} exists only in the emulator")
    return build_firmware(firmware, trigger) if isinstance(firmware, Config) else firmware


def needs_flashing(device: Device[HardwareBoard]) -> bool:
    """Tell whether the target runs another hushsign build; raise if it runs none."""
    board, running = device.config.board, _probe(device)
    if running is None:
        raise HardwareError(
            "the target does not answer as hushsign's firmware, so it was left alone; "
            f"`hushsign flash --hardware --board {board}` erases the whole chip and writes it"
        )
    if running.board != board:
        raise HardwareError(f"the target is no {board}: use --board {running.board}")
    return running.build_id != device.board.firmware.build_id


def write_firmware(device: Device[HardwareBoard]) -> None:
    program(device.board.instrument, device.board.firmware)
    running = _probe(device)
    if running is None or running.build_id != device.board.firmware.build_id:
        raise HardwareError(
            "the target was flashed but does not start: check that its clock comes from HS2 "
            "(jumper J3 of a CW308) and that BOOT0 is not held high"
        )


def _probe(device: Device[HardwareBoard]) -> Identity | None:
    for _ in range(_PROBES):
        try:
            device.reset()
            return device.identify()
        except (LinkError, TargetError):
            continue
    return None
