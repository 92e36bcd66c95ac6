"""The example's failures. Its success is a block of docs/c-api.md, which tests/docs runs."""

import shutil
import subprocess
from pathlib import Path

import pytest
from cryptography.exceptions import InvalidSignature

from examples.own_firmware.run import run_and_check
from hushsign.capture.build import build_library
from hushsign.capture.config import Config

EXAMPLE = Path(__file__).parents[2] / "examples/own_firmware"


def link_with_change(folder, old, new):
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    main = folder / "main.c"
    main.write_text(main.read_text().replace(old, new))
    archive, header, *_ = build_library(Config(), "cortex-m4f")
    command = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mfloat-abi=hard", "-nostartfiles"]
    command += ["-Tstm32f4.ld", f"-I{header.parent}", "main.c", "startup.c"]
    subprocess.run([*command, archive], cwd=folder, check=True)
    return folder / "a.out"


def test_it_takes_at_most_30_lines():
    assert len((EXAMPLE / "main.c").read_text().splitlines()) <= 30


def test_a_failing_rng_is_reported(tmp_path):
    elf = link_with_change(tmp_path, "error_mask = 0x66", "error_mask = 0x01")
    with pytest.raises(SystemExit, match="error -3"):
        run_and_check(elf)


def test_the_oracle_refuses_a_signature_of_another_message(tmp_path):
    elf = link_with_change(tmp_path, "sizeof message", "4")
    with pytest.raises(InvalidSignature):
        run_and_check(elf)
