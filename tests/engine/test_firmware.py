"""The engine on the shipped image, held to the board."""

import numpy as np
import pytest

from hushsign.capture.config import Config
from hushsign.capture.emulator.board import emulate, snapshot_operation
from hushsign.capture.leakage import Replay


@pytest.mark.parametrize("entropy", ["registers", "callback"])
def test_shuffled_keygen_leaves_the_ram_that_unicorn_leaves(entropy):
    seeds = np.random.default_rng(0).integers(0, 256, (2, 64), np.uint8)
    with emulate(Config(), seed=0) as device:
        device.select_entropy(entropy)
        replay = Replay(snapshot_operation(device, "keygen", bytes(64)))
    replay.check_against_board({"target_input": seeds[:1]}, trace=5)

    reference = replay.record({"target_input": seeds[:1]}, outputs={"target_output": 1952})
    other = replay.record({"target_input": seeds[1:]}, outputs={"target_output": 1952})
    pinned = replay.run({"target_input": seeds[1:]}, {"target_output": 1952}, pinned_to=reference)
    assert other.outputs != reference.outputs
    assert pinned.outputs["target_output"].tobytes() == reference.outputs["target_output"]
