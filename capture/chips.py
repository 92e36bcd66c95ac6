"""The chips that the firmware runs on. Their memories mirror firmware/boards/<board>.ld."""

from dataclasses import dataclass, replace
from typing import NamedTuple

KIB = 1024
CPUS = ("cortex-m4f", "cortex-m4", "cortex-m3")
CYCLE_COUNTER = 0xE000_1004


class Region(NamedTuple):
    """A range of the address space."""

    start: int
    size: int

    @property
    def end(self) -> int:
        """The first address after the region."""
        return self.start + self.size


class Bit(NamedTuple):
    """A register's address, and a mask within it."""

    address: int
    mask: int


class RngRegisters(NamedTuple):
    """A word may be read at the address `data` once `ready` is set."""

    ready: Bit
    data: int


@dataclass(frozen=True)
class Chip:
    """A part. `family` names the emulator's model of its peripherals.

    Each of the `mirrors` is a second address for some RAM, and that RAM's first.
    """

    part: str
    family: str
    cpu: str
    flash: Region
    ram: tuple[Region, ...]
    trigger_high: Bit
    trigger_low: Bit
    rng: RngRegisters | None = None
    mirrors: tuple[tuple[Region, int], ...] = ()
    emulated_only: bool = False

    @property
    def ram_bytes(self) -> int:
        """The size of all its RAM."""
        return sum(region.size for region in self.ram)

    @property
    def has_rng(self) -> bool:
        """False if the host must seed the chip after each reset."""
        return self.rng is not None


_STM32_FLASH, _SRAM, _CCM = 0x0800_0000, 0x2000_0000, 0x1000_0000
_STM32F4 = Chip(
    part="STM32F405, F415",
    family="stm32f4",
    cpu="cortex-m4f",
    flash=Region(_STM32_FLASH, 1024 * KIB),
    ram=(Region(_SRAM, 128 * KIB), Region(_CCM, 64 * KIB)),
    trigger_high=Bit(0x4002_0018, 1 << 12),
    trigger_low=Bit(0x4002_0018, 1 << 28),
    rng=RngRegisters(Bit(0x5006_0804, 1), 0x5006_0808),
)
_STM32F3 = Chip(
    part="STM32F303",
    family="stm32f3",
    cpu="cortex-m4f",
    flash=Region(_STM32_FLASH, 256 * KIB),
    ram=(Region(_SRAM, 40 * KIB), Region(_CCM, 8 * KIB)),
    trigger_high=Bit(0x4800_0018, 1 << 12),
    trigger_low=Bit(0x4800_0018, 1 << 28),
)

LARGE_RAM_BOARD = "emulated-large-ram"
BOARDS = {
    "stm32f4": _STM32F4,
    "stm32f3": _STM32F3,
    "stm32f2": replace(
        _STM32F4,
        part="STM32F215",
        family="stm32f2",
        cpu="cortex-m3",
        flash=Region(_STM32_FLASH, 512 * KIB),
        ram=(Region(_SRAM, 128 * KIB),),
    ),
    "stm32l4": replace(
        _STM32F3,
        part="STM32L443",
        family="stm32l4",
        ram=(Region(_SRAM, 64 * KIB),),
        mirrors=((Region(_CCM, 16 * KIB), _SRAM + 48 * KIB),),
        rng=_STM32F4.rng,
    ),
    "sam4s": Chip(
        part="ATSAM4S2A",
        family="sam4s",
        cpu="cortex-m4",
        flash=Region(0x0040_0000, 128 * KIB),
        ram=(Region(_SRAM, 64 * KIB),),
        trigger_high=Bit(0x400E_0E30, 1 << 7),
        trigger_low=Bit(0x400E_0E34, 1 << 7),
    ),
    LARGE_RAM_BOARD: replace(
        _STM32F4,
        part="none",
        flash=Region(_STM32_FLASH, 2048 * KIB),
        ram=(Region(_SRAM, 1024 * KIB), Region(_CCM, 256 * KIB)),
        emulated_only=True,
    ),
}
REAL_BOARDS = tuple(name for name, chip in BOARDS.items() if not chip.emulated_only)
