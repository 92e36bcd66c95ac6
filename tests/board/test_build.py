import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from dilithium_py.ml_dsa import ML_DSA_87

from hushsign.capture import build, sources
from hushsign.capture.chips import BOARDS, LARGE_RAM_BOARD
from hushsign.capture.config import Config
from hushsign.capture.emulator.board import EmulatedBoard, emulate
from hushsign.capture.emulator.image import Image
from hushsign.capture.errors import BuildError, DoesNotFitError, InputError
from hushsign.capture.protocol import import_chipwhisperer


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


def test_an_edit_of_the_sources_is_built_and_its_error_named(tmp_path, monkeypatch):
    root = tmp_path / "my sources"
    for folder in ("firmware", "masking", "gadgets", "shuffle"):
        shutil.copytree(sources.SOURCE_ROOT / folder, root / folder)
    firmware = build.build_firmware(Config(profile="plain"))
    monkeypatch.setattr(sources, "SOURCE_ROOT", root)
    (root / "firmware/.#editor's lock.c").symlink_to("nowhere")
    assert build.build_firmware(Config(profile="plain")) == firmware

    image = Image(firmware.elf)
    file, line = image.source_line(image.symbol("board_send").address)
    assert file == "firmware/boards/stm32.c"
    assert "TXE" in (root / file).read_text().splitlines()[line - 1]

    (root / "firmware/signer/probe/workspace_size.c").write_text("#error edited\n")
    with pytest.raises(BuildError, match=r"workspace_size.c:1.*edited"):
        build.build_firmware(Config(profile="plain"))


def test_the_command_copies_images_and_replaces_none_unasked(run):
    firmware = build.build_firmware(Config())
    assert run("build").out.splitlines()[1:] == [str(firmware.elf), str(firmware.hex)]
    assert run("build --out", "new/my images").status == 0
    assert Path("new/my images/target.hex").read_bytes() == firmware.hex.read_bytes()

    Path("new/my images/target.elf").unlink()
    Path("new/my images/target.hex").write_text("mine")
    status, _, error = run("build --out", "new/my images")
    assert (status, "--force" in error) == (2, True)
    assert [file.read_text() for file in Path("new/my images").iterdir()] == ["mine"]

    status, _, error = run("build --out", "new/my images/target.hex")
    assert (status, "not a folder" in error) == (2, True)
    assert run("build --profile masked --nonce alt --library host").status == 2


def test_the_command_builds_the_library_with_its_headers(run):
    assert run("build --library host --out lib").status == 0
    Path("main.c").write_text(
        '#include "hushsign.h"\n'
        "void (*volatile linked)(void) = (void (*)(void))hushsign_verify;\n"
        "int main(void) { return !linked || HUSHSIGN_SET != 65; }\n"
    )
    subprocess.run(["cc", "-Ilib/include", "main.c", "lib/libhushsign.a"], check=True)
    subprocess.run(["./a.out"], check=True)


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
