import struct

import pytest

from hushsign.capture.build import build_firmware
from hushsign.capture.emulator.harness import Harness

STM32_RNG = struct.pack("<6I", 0, 0, 0x5006_0804, 0x5006_0808, 0x01, 0x66)


@pytest.fixture(scope="session")
def seeded():
    """Loads a shipped image, and returns it with the address of a seeded hs_masks."""

    def load(config):
        harness = Harness(build_firmware(config).elf, seed=1)
        masks = harness.allocate(bytes(4096))
        assert harness.call("hs_masks_seed", masks, harness.allocate(STM32_RNG)).value == 0
        return harness, masks

    return load
