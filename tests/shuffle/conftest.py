import pytest

from hushsign.capture.build import build_firmware
from hushsign.capture.emulator.harness import Harness
from tools.kernel_cycles import STM32F4_RNG


@pytest.fixture(scope="session")
def seeded():
    """Loads a shipped image, and returns it with the address of a seeded hs_masks."""

    def load(config):
        harness = Harness(build_firmware(config).elf, seed=1)
        masks = harness.allocate(bytes(4096))
        assert harness.call("hs_masks_seed", masks, harness.allocate(STM32F4_RNG)).value == 0
        return harness, masks

    return load
