"""The chips' ROM bootloaders. Each is a generator that yields how many bytes it wants next."""

import binascii
import struct
from functools import reduce
from operator import xor

ACK, NACK = b"\x79", b"\x1f"
STM32_IDS = {"stm32f2": 0x411, "stm32f4": 0x413, "stm32f3": 0x422, "stm32l4": 0x435}
_GET, _GET_ID, _READ, _WRITE, _EXTENDED_ERASE = 0x00, 0x02, 0x11, 0x31, 0x44


def stm32(chip, send):
    """The USART protocol of ST's application note AN3155."""
    while (yield 1) != b"\x7f":
        pass
    send(ACK)
    commands = bytes([_GET, _GET_ID, _READ, _WRITE, _EXTENDED_ERASE])
    while True:
        command, complement = yield 2
        accepted = command ^ complement == 0xFF and command in commands
        if accepted:
            send(ACK)
            if command == _GET:
                send(bytes([len(commands), 0x31]) + commands)
            elif command == _GET_ID:
                send(struct.pack(">BH", 1, STM32_IDS[chip.board]))
            elif command == _EXTENDED_ERASE:
                if accepted := (yield 3) == b"\xff\xff\x00":
                    chip.erase()
            else:
                yield from _stm32_transfer(chip, send, command)
                continue
        send(ACK if accepted else NACK)


def _stm32_transfer(chip, send, command):
    address = yield 5
    offset = int.from_bytes(address[:4], "big") - chip.flash_start
    if reduce(xor, address) or not 0 <= offset < len(chip.flash):
        return send(NACK)
    send(ACK)
    if command == _READ:
        last, complement = yield 2
        return send(ACK + chip.flash[offset:][: last + 1] if last ^ complement == 0xFF else NACK)
    (last,) = yield 1
    *data, checksum = yield last + 2
    unit = 8 if chip.board == "stm32l4" else 4
    if reduce(xor, data, last) != checksum or offset % unit or len(data) % unit:
        return send(NACK)
    chip.program(offset, bytes(data))
    return send(ACK)


class SamBa:
    """A SAM4S2A's monitor, with its flash controller."""

    _CHIP_ID, _FLASH_COMMAND, _FLASH_STATUS = 0x400E0740, 0x400E0A04, 0x400E0A08
    _FLASH_RESULT, _RESET, _RAM = 0x400E0A0C, 0x400E1400, 0x20000000
    _PAGE, _BLOCK = 512, 128

    def __init__(self, chip, send):
        self.chip, self.send = chip, send
        self.ram, self.latch = bytearray(1 << 16), b""

    def run(self):
        while True:
            line = b""
            while (byte := (yield 1)) != b"#":
                line += byte.strip(b"\x80")
            kind = line[:1]
            numbers = [int(part, 16) for part in line[1:].split(b",") if part]
            if kind in (b"", b"N"):
                self.send(b"\n\r" if kind else b"\n\r>")
            elif kind == b"w":
                self.send(struct.pack("<I", self._read_word(numbers[0])))
            elif kind == b"W":
                self._write_word(*numbers)
            elif kind == b"G":
                self._copy_words(numbers[0])
            else:
                transfer = {b"S": self._receive, b"R": self._transmit}[kind]
                yield from transfer(numbers[0] - self._RAM, numbers[1])

    def _read_word(self, address):
        words = {0: 0x20001000, self._CHIP_ID: 0x288B07E0, self._FLASH_STATUS: 1}
        return (words | {self._FLASH_RESULT: self.chip.boots_from_flash << 1})[address]

    def _write_word(self, address, value):
        if 0 <= address - self._RAM < len(self.ram):
            struct.pack_into("<I", self.ram, address - self._RAM, value)
        elif address == self._FLASH_COMMAND:
            key, argument, command = value >> 24, value >> 8 & 0xFFFF, value & 0xFF
            assert key == 0x5A
            if command == 0x05:
                self.chip.erase()
            elif command == 0x01:
                self.chip.program(argument * self._PAGE, self.latch)
            elif (command, argument) == (0x0B, 1):
                self.chip.boots_from_flash = True

    def _copy_words(self, vectors):
        """What the library's applet does. Its arguments follow its two vectors."""
        target, source, words = struct.unpack_from("<3I", self.ram, vectors - self._RAM + 8)
        if source < self._RAM:
            data = self.chip.flash[source - self.chip.flash_start :][: 4 * words]
            self.ram[target - self._RAM : target - self._RAM + len(data)] = data
        else:
            self.latch = bytes(self.ram[source - self._RAM :][: 4 * words])

    def _receive(self, offset, size):
        self.send(b"C")
        data = b""
        while (yield 1) == b"\x01":
            block = yield self._BLOCK + 4
            assert binascii.crc_hqx(block[2:], 0) == 0
            data += block[2:-2]
            self.send(b"\x06")
        self.ram[offset : offset + size] = data[:size]
        self.send(b"\x06")

    def _transmit(self, offset, size):
        for number, first in enumerate(range(offset, offset + size, self._BLOCK), 1):
            yield 1
            data = bytes(self.ram[first : first + self._BLOCK])
            checksum = struct.pack(">H", binascii.crc_hqx(data, 0))
            self.send(bytes([1, number, 255 - number]) + data + checksum)
        yield 1
        self.send(b"\x04")
        yield 1
