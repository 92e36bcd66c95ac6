import ctypes
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from dilithium_py.ml_dsa import ML_DSA_87

from hushsign.capture import build, toolchain
from hushsign.capture.cache import cache_directory, cached
from hushsign.capture.chips import BOARDS, LARGE_RAM_BOARD
from hushsign.capture.config import Config
from hushsign.capture.emulator.board import EmulatedBoard, emulate
from hushsign.capture.emulator.image import Image
from hushsign.capture.errors import BuildError, DoesNotFitError, InputError
from hushsign.capture.protocol import import_chipwhisperer


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HUSHSIGN_CACHE", str(tmp_path / "my cache's"))


@pytest.mark.parametrize(
    "options",
    [
        {"set": 66},
        {"shares": 1},
        {"shares": 9},
        {"profile": "x"},
        {"board": "../x"},
        {"control": "x"},
        {"memory": "x"},
        {"profile": "plain", "control": "no-masks"},
    ],
)
def test_unsupported_configurations_are_refused(options):
    with pytest.raises(InputError):
        Config(**options)


def test_the_hex_file_holds_what_the_emulator_runs():
    import_chipwhisperer()
    from chipwhisperer.capture.utils.IntelHex import IntelHex

    firmware = build.build_firmware(Config(profile="plain"))
    flashed = IntelHex(str(firmware.hex))
    content = bytes(flashed.tobinarray())
    assert flashed.minaddr() == firmware.config.chip.flash.start
    assert EmulatedBoard(firmware).machine.read(flashed.minaddr(), len(content)) == content


def test_sources_and_cache_may_be_anywhere(cache, tmp_path, monkeypatch):
    root = tmp_path / "my sources"
    shutil.copytree(build.SOURCE_ROOT / "firmware", root / "firmware")
    monkeypatch.setattr(build, "SOURCE_ROOT", root)
    config = Config(44, profile="plain")
    image = Image(build.build_firmware(config).elf)
    file, line = image.source_line(image.symbol("board_send").address)
    assert file == "firmware/boards/stm32.c"
    assert "TXE" in (root / file).read_text().splitlines()[line - 1]

    # Another board compiles its drivers alone, unless the last build there was cut short.
    (archive,) = cache_directory().glob("sources/*/*/libhushsign.a")
    made = archive.stat().st_mtime_ns
    build.build_firmware(replace(config, board="stm32l4", memory="fast"))
    assert archive.stat().st_mtime_ns == made
    archive.write_bytes(b"half")
    archive.parent.with_suffix(".unfinished").touch()
    build.build_firmware(replace(config, board=LARGE_RAM_BOARD))

    (root / "firmware/signer/probe/workspace_size.c").write_text("#error edited\n")
    with pytest.raises(BuildError, match=r"workspace_size.c:1.*edited"):
        build.build_firmware(config)


def test_a_build_too_large_says_by_how_much_and_runs_on_the_large_part():
    config = Config(87, shares=8, memory="fast")
    with pytest.raises(DoesNotFitError, match="bytes of SRAM") as caught:
        build.build_firmware(config)
    firmware = build.build_fitting_firmware(config)
    assert firmware.config == replace(config, board=LARGE_RAM_BOARD)

    image, (sram, ccm) = Image(firmware.elf), BOARDS[config.board].ram
    missing = image.symbol("workspace_end").address - sram.end
    missing += max(image.symbol("bss_end").address - ccm.end, 0)
    assert caught.value.missing_bytes == missing
    assert emulate(firmware).keygen(bytes(32)).public_key == ML_DSA_87.key_derive(bytes(32))[0]


def test_concurrent_callers_produce_once_and_a_failure_leaves_nothing(cache):
    produced = []

    def fail(folder):
        (folder / "product").write_text("half")
        raise BuildError("failed")

    def produce(folder):
        produced.append(folder)
        time.sleep(0.1)
        (folder / "product").write_text("whole")

    def fetch(_):
        return (cached("kind", "key", produce) / "product").read_text()

    with pytest.raises(BuildError):
        cached("kind", "key", fail)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fetch, range(4))) == {"whole"}
    assert len(produced) == 1


def test_the_cache_keeps_what_is_recent_and_what_is_not_its_own(cache):
    def entry(number, idle_hours):
        folder = cached("kind", f"{number:016x}", lambda out: None, keep=3)
        os.utime(folder, (time.time() - 3600 * idle_hours,) * 2)
        return folder

    entries = [entry(number, 10 - number) for number in range(3)]
    foreign = entries[0].with_name("notes")
    foreign.mkdir()
    os.utime(foreign, (0, 0))
    entry(0, 2)
    entry(3, 0)
    assert [folder.exists() for folder in entries] == [True, False, True]
    in_use = [entry(number, 0) for number in range(4, 9)]
    assert not any(folder.exists() for folder in entries)
    assert all(folder.exists() for folder in [*in_use, foreign])


def test_a_native_helper_follows_its_header(cache, tmp_path):
    source = tmp_path / "helper.c"
    source.write_text('#include "value.h"\nint value(void) { return VALUE; }\n')
    for value in (1, 2):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}\n")
        assert ctypes.CDLL(str(build.build_native("helper", [source]))).value() == value


def test_a_missing_compiler_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    toolchain.tool_version.cache_clear()
    with pytest.raises(BuildError, match=r"gcc is not installed; run: .* install .*gcc-arm"):
        build.build_firmware(Config())
