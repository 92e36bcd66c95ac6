"""Runs an experiment on a real board. Nothing is pinned there."""

from collections.abc import Iterator

import numpy as np

from hushsign.capture.device import Device
from hushsign.capture.errors import HardwareError
from hushsign.capture.experiment import Experiment
from hushsign.capture.hardware import HardwareBoard, capture_trace
from hushsign.capture.store import Tile

# A failed capture loses at most this many traces; it divides every experiment's block.
_TILE_TRACES = 32


class ScopeCampaign:
    """Starts with one checked run, which also measures the operation's length."""

    sites = None

    def __init__(self, experiment: Experiment, device: Device[HardwareBoard]) -> None:
        self.experiment, self._device = experiment, device
        self.firmware = device.board.firmware
        operation, data = experiment.operation, experiment.reference_input().tobytes()
        device.select_entropy(experiment.entropy)
        trial = capture_trace(device, operation.routine, data)
        if not operation.is_correct(experiment.config, data, trial.output):
            raise HardwareError(f"{operation.name} gives a wrong result on the board")
        self.samples = trial.operation_samples
        self.default_window = range(min(self.samples, trial.trace.size))

    def tiles(self, window: range) -> Iterator[Tile]:
        routine = self.experiment.operation.routine
        for block in self.experiment.blocks():
            inputs = self.experiment.inputs(block, pinned=False)
            for first in range(0, len(block), _TILE_TRACES):
                captures = [
                    capture_trace(
                        self._device,
                        routine,
                        data.tobytes(),
                        samples=len(window),
                        offset=window.start,
                    )
                    for data in inputs[first : first + _TILE_TRACES]
                ]
                yield Tile(block[first], 0, np.stack([capture.trace for capture in captures]))
