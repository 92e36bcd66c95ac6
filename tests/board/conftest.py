import subprocess

import pytest

from hushsign.capture.chips import BOARDS
from hushsign.capture.config import Config
from hushsign.capture.emulator.board import emulate
from hushsign.capture.emulator.harness import Harness
from hushsign.capture.toolchain import CROSS_COMPILER


@pytest.fixture
def assemble(tmp_path):
    """Turn `name="instruction; instruction"` into functions that end in `bx lr`."""

    def load(*, board="stm32f4", rng_cycles=53, **functions):
        lines = [".syntax unified", ".thumb"]
        for name, body in functions.items():
            lines += [".balign 4", f".type {name}, %function", f"{name}:"]
            lines += [*body.split(";"), "bx lr", ".ltorg"]
        (tmp_path / "code.s").write_text("\n".join(lines) + "\n")
        flags = ["-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard", "-g", "-nostdlib"]
        command = [CROSS_COMPILER, *flags, "-Wl,-e,0", "code.s", "-o", "code.elf"]
        subprocess.run(command, cwd=tmp_path, check=True)
        return Harness(
            tmp_path / "code.elf", board=board, cpu=BOARDS[board].cpu, seed=1, rng_cycles=rng_cycles
        )

    return load


@pytest.fixture
def device():
    with emulate(Config(profile="plain"), seed=1) as opened:
        yield opened
