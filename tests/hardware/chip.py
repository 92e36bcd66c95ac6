"""A target chip: flash, boot pins and ROM, around the emulator that runs what was flashed."""

import re
import zlib
from functools import cache

import numpy as np
import pytest
from hardware import bootloaders

from hushsign.capture.build import Firmware
from hushsign.capture.cache import cache_directory
from hushsign.capture.chips import BOARDS
from hushsign.capture.config import Config
from hushsign.capture.emulator.board import EmulatedBoard
from hushsign.capture.emulator.image import Image
from hushsign.capture.leakage import Replay

_NAME = re.compile(rb"(hardened|masked|leveled|plain) (\S+) ([0-9a-f]{16})\0")
_SAM4S_ERASE_SECONDS = 0.22
_MOST_CHATTER = 2000


@cache
def flash_content(firmware):
    start, content = firmware.config.chip.flash.start, bytearray()
    for segment in sorted(Image(firmware.elf).segments, key=lambda each: each.load_address):
        if segment.data:
            content = content.ljust(segment.load_address - start, b"\xff") + segment.data
    return bytes(content)


class Chip:
    """With `leaks`, its power comes from the leakage engine. Otherwise it follows the input.

    Any firmware but hushsign's prints `chatter` without pause.
    """

    def __init__(self, board):
        self.board, self.flash_start = board, BOARDS[board].flash.start
        self.flash = bytearray(b"\xff" * BOARDS[board].flash.size)
        self.boots_from_flash = self.leaks = self.hung = False
        self.erasures = self.boots = self.triggers = self.trigger_cycles = 0
        self.line, self.sent = (0, "none"), bytearray()
        self.chatter, self._chattered, self.boot0_wired = b"", 0, True
        self.emulated = self._loaded = self._rom = self._replay = None
        self._in_reset, self._pdic_rose, self.reset_seconds = None, None, 0

    def install(self, firmware):
        self.flash[:] = flash_content(firmware).ljust(len(self.flash), b"\xff")
        self.boots_from_flash, self._loaded = True, None

    def erase(self):
        self.flash[:] = b"\xff" * len(self.flash)
        self.erasures += 1
        self._loaded = None

    def program(self, offset, data):
        """Programming can only clear bits."""
        old = self.flash[offset : offset + len(data)]
        self.flash[offset : offset + len(data)] = map(int.__and__, old, data)
        self._loaded = None

    def drive(self, *, reset, pdic, now):
        """PDIC is an STM32's BOOT0, and a SAM4S's ERASE."""
        if pdic and self._pdic_rose is None:
            self._pdic_rose = now
        elif not pdic and self._pdic_rose is not None:
            if self.board == "sam4s" and now - self._pdic_rose >= _SAM4S_ERASE_SECONDS:
                self.erase()
                self.boots_from_flash = False
            self._pdic_rose = None
        if reset and self._in_reset is None:
            self._in_reset, self.emulated, self._rom = now, None, None
        elif not reset and self._in_reset is not None:
            self._in_reset, self.reset_seconds = None, now - self._in_reset
            self.boot()

    def boot(self):
        self.boots += 1
        self.hung, self._unread = False, b""
        if self.board == "sam4s" and not self.boots_from_flash:
            self._enter_rom(bootloaders.SamBa(self, self.sent.extend).run(), "none")
        elif self.board != "sam4s" and self._pdic_rose is not None and self.boot0_wired:
            self._enter_rom(bootloaders.stm32(self, self.sent.extend), "even")
        else:
            self.emulated = self._loaded = self._loaded or self._load()
            if self.emulated:
                self.emulated.reset()

    def _enter_rom(self, rom, parity):
        self._rom, self._rom_line, self._wanted = rom, (115_200, parity), next(rom)

    def _load(self):
        """The ELF file lends the emulator its symbols. The code that runs is what flash holds."""
        name = _NAME.search(self.flash)
        if not name or name[2].decode() != self.board:
            return None
        folder = cache_directory() / "target" / name[3].decode()
        firmware = Firmware(Config(board=self.board), "", folder / "target.elf", folder)
        emulated = EmulatedBoard(firmware)
        emulated.machine.write(self.flash_start, bytes(self.flash))
        self._replay = None
        return emulated

    def poll(self):
        """The bytes that wait for the host."""
        if self.chatter and not (self.sent or self.emulated or self._rom or self._in_reset):
            self.sent += self.chatter
            self._chattered += 1
            if self._chattered > _MOST_CHATTER:
                pytest.fail("the host waits for a silence that never comes")
        return self.sent

    def receive(self, data, *, measured):
        if self._rom and self.line == self._rom_line:
            self._unread += data
            while len(self._unread) >= self._wanted:
                taken, self._unread = self._unread[: self._wanted], self._unread[self._wanted :]
                self._wanted = self._rom.send(taken)
        elif self.emulated and not self.hung and self.line[1] == "none":
            self.emulated.scope.init(self.line[0], 1, "none")
            self.emulated.scope.write(data)
            if data.endswith(b"\0"):
                self._run(measured)

    def _run(self, measured):
        machine = self.emulated.machine
        if measured:
            self.input = machine.read("target_input")
            if self.leaks:
                machine.run_until("target_run_operation")
                self._replay = self._replay or Replay(machine.snapshot())
        before = machine.shared.trigger_count
        machine.run()
        self.triggers += machine.shared.trigger_count - before
        self.trigger_cycles = machine.shared.trigger_fell - machine.shared.trigger_rose
        self.sent += self.emulated.scope.read(machine.shared.from_target_bytes, 0)

    def power(self, samples, per_cycle):
        """The first samples after the trigger: the same whenever the input is."""
        number = zlib.crc32(self.input)
        power = np.random.default_rng(number).uniform(-1, 1, samples)
        if not self.leaks:
            return power
        inputs = {"target_input": np.frombuffer(self.input, np.uint8)[None]}
        reference = self._replay.record(inputs, number)
        (bits,) = self._replay.traces(reference, inputs, number)
        edges = np.linspace(0, bits.size, per_cycle * self.trigger_cycles + 1).astype(int)
        leakage = np.diff(np.append(0, np.cumsum(bits - 12))[edges[: samples + 1]])
        power /= 16
        power[: leakage.size] += leakage / 64
        return power
