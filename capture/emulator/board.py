"""The emulated board, and the scope's serial bridge that leads to it."""

import os
import struct
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.build import Firmware, build_firmware
from hushsign.capture.config import CLOCK_HZ, Config
from hushsign.capture.device import Device
from hushsign.capture.emulator.image import Image
from hushsign.capture.emulator.machine import FLASH, LR, RAM, SP, Machine
from hushsign.capture.emulator.records import Snapshot
from hushsign.capture.emulator.rng import DEFAULT_RNG_CYCLES

_ERASED_FLASH = 0xFF
# Real RAM holds no zeros at power-on either.
_POWER_ON_RAM = 0xA5
_DRAIN_MS = 50


class SerialBridge:
    """The part of a ChipWhisperer scope that its SimpleSerial2 class uses, under the same names.

    The target runs only while the host waits for it, and timeouts count emulated time.
    """

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._usb = self
        self._queue: NDArray[np.uint8]
        self.discard()

    def _get_usart(self) -> Self:
        return self

    def _getNAEUSB(self) -> Self:  # noqa: N802
        return self

    def check_feature(self, name: str) -> bool:
        """Tell whether the bridge has a feature of newer scope firmware."""
        return name == "SERIAL_200_BUFFER"

    def init(self, baud: int, stopbits: int, parity: str) -> None:
        """Set the host's side of the line; the model checks the rate alone."""
        self._machine.shared.baud = baud

    def write(self, data: bytes) -> None:
        """Queue bytes for the target."""
        shared = self._machine.shared
        unread = self._queue[len(self._queue) - shared.to_target_bytes :]
        self._queue = np.concatenate([unread, np.frombuffer(bytes(data), np.uint8)])
        shared.to_target, shared.to_target_bytes = self._queue.ctypes.data, len(self._queue)

    def read(self, length: int, timeout: int) -> bytes:
        """Return up to `length` bytes, waiting at most `timeout` emulated milliseconds."""
        shared = self._machine.shared
        if shared.from_target_bytes < length:
            self._machine.run(timeout * CLOCK_HZ // 1000)
        waiting = bytes(shared.from_target)[: shared.from_target_bytes]
        rest = waiting[length:]
        shared.from_target[: len(rest)] = rest
        shared.from_target_bytes = len(rest)
        return waiting[:length]

    def inWaiting(self) -> int:  # noqa: N802
        """Let the target catch up, and count the bytes that it has sent."""
        self._machine.run(_DRAIN_MS * CLOCK_HZ // 1000)
        return int(self._machine.shared.from_target_bytes)

    def discard(self) -> None:
        """Drop the bytes under way in both directions."""
        self._queue = np.empty(0, np.uint8)
        self._machine.shared.to_target_bytes = self._machine.shared.from_target_bytes = 0


class EmulatedBoard:
    """A chip with `firmware` in its flash, just out of reset."""

    def __init__(
        self,
        firmware: Firmware,
        *,
        seed: int | None = None,
        rng_cycles: int = DEFAULT_RNG_CYCLES,
        counted: bool = True,
    ) -> None:
        self.firmware = firmware
        chip, image = firmware.config.chip, Image(firmware.elf)
        self.machine = Machine(image, chip, rng_cycles, counted=counted)
        self.machine.rng.seed(seed)
        self.scope = SerialBridge(self.machine)
        self.machine.map(chip.flash, FLASH, _ERASED_FLASH)
        for region in chip.ram:
            self.machine.map(region, RAM, _POWER_ON_RAM)
        for region, original in chip.mirrors:
            self.machine.mirror(region, original)
        for segment in image.segments:
            if segment.data:
                self.machine.write(segment.load_address, segment.data)
        self.machine.shared.stack_limit = image.symbol("stack_limit").address
        self.reset()

    def reset(self) -> None:
        """Start from the vector table; RAM keeps its content, as it does on the chip."""
        vectors = self.machine.read(self.firmware.config.chip.flash.start, 8)
        stack, entry = struct.unpack("<II", vectors)
        self.scope.discard()
        self.machine.reset_peripherals(running=False)
        self.machine.set_register(SP, stack)
        self.machine.set_register(LR, 0xFFFF_FFFF)
        self.machine.enter(entry)

    def close(self) -> None:
        """Cut the power: RAM loses its keys."""
        for region in self.firmware.config.chip.ram:
            self.machine.write(region.start, bytes([_POWER_ON_RAM]) * region.size)
        self.reset()


def emulate(
    firmware: Config | Firmware,
    *,
    seed: int | None = None,
    rng_cycles: int = DEFAULT_RNG_CYCLES,
    counted: bool = True,
) -> Device[EmulatedBoard]:
    """Start an emulated board, building its firmware if need be.

    Its RNG yields a word every `rng_cycles` cycles, from the operating system's entropy.
    A chip without one is seeded from there.
    A `seed` makes the words reproducible: use one for experiments only, never for real keys.
    A board that is not `counted` gives the same results sooner, and its cycle counter reads 0.
    """
    if isinstance(firmware, Config):
        firmware = build_firmware(firmware)
    board = EmulatedBoard(firmware, seed=seed, rng_cycles=rng_cycles, counted=counted)
    return Device(board, os.urandom if seed is None else np.random.default_rng(seed).bytes)


def snapshot_operation(device: Device[EmulatedBoard], name: str, data: bytes) -> Snapshot:
    """Start an operation and pause at the entry of target_run_operation.

    `device.finish(device.operations[name])` lets it go on.
    """
    device.start(device.stage(name, data))
    device.board.machine.run_until("target_run_operation")
    return device.board.machine.snapshot()
