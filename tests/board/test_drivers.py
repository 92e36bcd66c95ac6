"""A driver with one mistake fails on its emulated chip, and the error names the function."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from hushsign.capture.build import Firmware
from hushsign.capture.chips import BOARDS, REAL_BOARDS
from hushsign.capture.config import Config
from hushsign.capture.emulator.board import EmulatedBoard
from hushsign.capture.errors import EmulatorError
from hushsign.capture.sources import SOURCE_ROOT
from hushsign.capture.toolchain import CROSS_COMPILER

CPU_FLAGS = {
    "cortex-m3": "-mcpu=cortex-m3",
    "cortex-m4": "-mcpu=cortex-m4",
    "cortex-m4f": "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
}
# The board, the text to replace, its replacement, and the error.
MISTAKES = [
    ("stm32f3", "0x14, 17", "0x14, 0", "GPIOA while its clock is off in board_init"),
    ("stm32f3", "0x18, 14", "0x18, 4", "USART1 while its clock is off in stm32_start_peripherals"),
    ("stm32f3", "RCC + 0x04", "RCC + 0x08", "0x40021008, which is not modelled in board_init"),
    ("stm32f3", "0x40013828", "0x40013804", "0x40013804, which is not modelled in board_send"),
    ("stm32f3", "    stm32_ignore_overruns();", "", "without OVRDIS.* in board_receive"),
    ("stm32l4", "hse_source = 2", "hse_source = 1", "clock configuration .* in board_init"),
    ("stm32l4", "0x4C, 18", "0x4C, 6", "RNG while its clock is off in board_prepare_entropy"),
    ("stm32l4", "(*fields & ~(3U << (2 * pin)))", "*fields", "PA10 is not .* in board_receive"),
    ("stm32f2", "208 << 6", "100 << 6", "PLL .* limits in stm32_start_peripherals"),
    ("stm32f2", "+ BOARD_BAUD / 2)", "/ 2)", "another rate .* in board_receive"),
    ("sam4s", "WDT_MR = WDDIS;", "", "the watchdog runs.* in board_receive"),
    ("sam4s", "EEFC_FMR = 0;", "", "CLOE is set.* in board_trigger_high"),
    ("sam4s", "MOR_KEY | MOSCXTBY", "MOSCXTBY", "without its key in board_init"),
    ("sam4s", "MOSCXTBY | MOSCSEL;", "MOSCXTBY;", "another rate .* in board_receive"),
    ("sam4s", "+ SAMPLES_PER_SECOND / 2)", "- 2800)", "another rate .* in board_receive"),
    ("sam4s", "UART0_CLOCK = 1 << 8", "UART0_CLOCK = 1 << 9", "UART0 while its .* in board_init"),
    ("sam4s", "UART0_MR = NO_PARITY;", "", "another frame .* in board_receive"),
    ("sam4s", "PIOA_PDR = RX | TX", "PIOA_PDR = RX", "PA10 is not connected .* in board_send"),
]


@pytest.fixture(scope="module")
def configuration(tmp_path_factory):
    folder = tmp_path_factory.mktemp("configuration")
    options = ["PROFILE=plain", f"BUILD={folder}"]
    command = ["make", "-s", "-f", "firmware/lib.mk", *options, folder / "hushsign_config.h"]
    subprocess.run(command, cwd=SOURCE_ROOT, check=True)
    return folder


@pytest.fixture
def start(configuration, tmp_path):
    """Link echo.c with a board's driver, edited, and switch the board on."""

    def build(board, right=None, wrong=None):
        drivers = shutil.copytree(SOURCE_ROOT / "firmware/boards", tmp_path / "boards")
        names = re.findall(r"\w+\.c", (drivers / f"{board}.mk").read_text())
        sources = [drivers / name for name in ("startup.c", "cortex_m.c", *names)]
        if right:
            (edited,) = (p for p in [*sources, drivers / "stm32.h"] if right in p.read_text())
            edited.write_text(edited.read_text().replace(right, wrong))
        chip, elf = BOARDS[board], tmp_path / "echo.elf"
        sources += [Path(__file__).with_name("echo.c"), "firmware/core/entropy.c"]
        flags = f"{CPU_FLAGS[chip.cpu]} -O1 -nostartfiles -ffunction-sections -fdata-sections"
        flags += f" -Wl,--gc-sections -T firmware/boards/{board}.ld" + " -DHAS_RNG" * chip.has_rng
        folders = [
            f"-I{name}" for name in (tmp_path, configuration, "firmware", "firmware/include")
        ]
        command = [
            CROSS_COMPILER,
            *flags.split(),
            *folders,
            *sources,
            "firmware/core/armv7m/entropy.S",
            "firmware/core/armv7m/wipe.S",
        ]
        subprocess.run([*command, "-o", elf], cwd=SOURCE_ROOT, check=True)
        return EmulatedBoard(Firmware(Config(board=board), "echo", elf, elf))

    return build


def echo(board):
    board.scope.write(b"a")
    return board.scope.read(1, 1000)


@pytest.mark.parametrize("name", REAL_BOARDS)
def test_a_driver_works_and_links_for_the_memories_of_its_chip(start, name):
    board = start(name)
    assert echo(board) == b"a"
    assert board.machine.shared.trigger_count == 1
    script = (SOURCE_ROOT / f"firmware/boards/{name}.ld").read_text()
    regions = re.findall(r"ORIGIN = (\w+), LENGTH = (\d+)K", script)
    chip = BOARDS[name]
    assert [(int(at, 16), 1024 * int(size)) for at, size in regions] == [chip.flash, *chip.ram]


@pytest.mark.parametrize(("name", "right", "wrong", "error"), MISTAKES)
def test_a_mistake_is_named(start, name, right, wrong, error):
    with pytest.raises(EmulatorError, match=error):
        echo(start(name, right, wrong))


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("stm32f4", "REGISTER(RCC) |= PLLON;", "if (0)"),
        ("stm32l4", "REGISTER(RCC_CRRCR) |= HSI48ON;", "if (0)"),
    ],
)
def test_an_rng_without_its_oscillator_is_an_error_and_no_hang(start, name, right, wrong):
    assert echo(start(name, right, wrong)) == b"!"
