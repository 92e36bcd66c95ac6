"""Writes an image through a chip's ROM bootloader, with chipwhisperer's programmers."""

from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from hushsign.capture.build import Firmware
from hushsign.capture.errors import HardwareError, library_errors
from hushsign.capture.hardware.scope import Scope
from hushsign.capture.protocol import drain, import_chipwhisperer

# What the bootloader's Get ID command answers.
_STM32_IDS = {"stm32f2": 0x411, "stm32f4": 0x413, "stm32f3": 0x422, "stm32l4": 0x435}
# An STM32L4 programs whole double words, and the library pads only to a word.
_WRITE_UNIT = 8
_STM32_REMEDY = (
    "check --board and the target's power; on a CW308, jumper SH- to SH+ while flashing, "
    "and on a revision 02 target wire PDIC to BOOT0"
)
_SAM4S_REMEDY = "check --board, the target's power and that PDIC reaches its ERASE pin"


def program(scope: Scope, firmware: Firmware) -> None:
    """Erase the whole chip, then write and verify the firmware."""
    chipwhisperer, board = import_chipwhisperer(), firmware.config.board
    is_stm32 = board in _STM32_IDS
    with (
        library_errors("cannot flash the target", _STM32_REMEDY if is_stm32 else _SAM4S_REMEDY),
        redirect_stdout(StringIO()),  # the programmers print their progress
    ):
        if is_stm32:
            _program_stm32(scope.driver, board, _padded(firmware.hex))
        else:
            programmer = chipwhisperer.programmers.SAM4SProgrammer
            chipwhisperer.program_target(scope.driver, programmer, str(firmware.hex))


def _program_stm32(driver: Any, board: str, image: Any) -> None:
    """Like program_target, which would erase any STM32 and leave it in its bootloader on error."""
    programmer = import_chipwhisperer().programmers.STM32FProgrammer()
    programmer.scope = driver
    programmer.open()
    usart = programmer.stm32prog().sp
    usart.flush = partial(drain, usart)  # without BOOT0, the old firmware runs and may be sending
    try:
        programmer.find()
        chip_id = programmer.stm32prog().cmdGetID()
        if chip_id != _STM32_IDS[board]:
            names = {number: name for name, number in _STM32_IDS.items()}
            advice = f"use --board {names[chip_id]}" if chip_id in names else "it is not supported"
            raise HardwareError(
                f"the chip has ID {chip_id:#x} and is no {board}: {advice}; nothing was erased"
            )
        programmer.erase()
        programmer.program(image, memtype="flash", verify=True)
    finally:
        programmer.close()


def _padded(hex_file: Path) -> Any:
    """The programmer takes this in place of a file's name."""
    from chipwhisperer.capture.utils.IntelHex import IntelHex

    image = IntelHex(str(hex_file))
    end = image.maxaddr() + 1
    for address in range(end, end + -end % _WRITE_UNIT):
        image[address] = 0xFF
    return image
