"""Records runs of an operation, and returns a trace only if all went right."""

import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.config import Entropy
from hushsign.capture.device import Device
from hushsign.capture.errors import HardwareError, InputError, LinkError, TargetError
from hushsign.capture.hardware.board import HardwareBoard
from hushsign.capture.operations.catalog import WHOLE

MAX_TRIES = 5
MAX_SAMPLES = 1 << 27
# The serial line's activity fades from the supply before the measured part starts.
SETTLING_SECONDS = 0.005
_TRIGGER_SECONDS = 2.0

_GAIN_STEPS = 10
_CLIPPED_STEP_DB = -12.0
# Shares of the ADC's range. The rest is room for traces that swing further than the trial.
_LOW_SWING, _AIMED_SWING, _HIGH_SWING = 0.35, 0.5, 0.65
_NO_SIGNAL_SWING = 1 / 16

_log = logging.getLogger("hushsign")


class Capture(NamedTuple):
    """ADC codes and the operation's output. The trigger was high for `triggered_samples`."""

    trace: NDArray[np.int16]
    output: bytes
    triggered_samples: int


class Recorder:
    """Captures `operation`, recovering from failures. `is_correct` judges an input and output."""

    def __init__(
        self,
        device: Device[HardwareBoard],
        operation: str,
        is_correct: Callable[[bytes, bytes], bool] = lambda data, output: True,
        entropy: Entropy = "registers",
    ) -> None:
        self.scope = device.board.instrument
        self._device, self._operation = device, operation
        self._is_correct, self._entropy = is_correct, entropy
        self._entropy_is_selected = False
        # A key is imported before the trigger rises, and a routine may wait out rejections.
        self._wait = device.timeout_ms / 1000 if operation in WHOLE else _TRIGGER_SECONDS

    def parts(self, window: range) -> list[range]:
        """The stretches of `window` that each take one run."""
        if window.step != 1 or window.start < 0 or not 1 <= len(window) <= MAX_SAMPLES:
            raise InputError(f"a window on hardware is a run of 1 to {MAX_SAMPLES:,} samples")
        size = MAX_SAMPLES if self.scope.streaming else self.scope.model.buffer_samples
        return [window[first : first + size] for first in range(0, len(window), size)]

    def record(self, data: bytes, window: range) -> Capture:
        """Record `window`, running `data` again for each buffer that it takes.

        A clipped or flat trace is an error. Taking it again would bias the samples.
        """
        capture = self.trial(data, window)
        self.scope.check_range(capture.trace)
        return capture

    def trial(self, data: bytes, window: range) -> Capture:
        """Like `record`, but the trace may be clipped or flat."""
        runs = [self._run_until_sound(data, part) for part in self.parts(window)]
        return runs[0]._replace(trace=np.concatenate([run.trace for run in runs]))

    def adjust_gain(self, data: bytes, window: range) -> float:
        """Find the gain at which `window` takes about half the ADC's range; return that share."""
        lowest, highest = self.scope.model.gain_db
        gain = self.scope.gain()
        for _ in range(_GAIN_STEPS):
            trace = self.trial(data, window).trace
            swing = self.scope.swing(trace)
            change = 20 * math.log10(_AIMED_SWING / max(swing, 0.01))
            change = _CLIPPED_STEP_DB if self.scope.is_clipped(trace) else change
            wanted = min(max(round(gain + change), lowest), highest)
            if _LOW_SWING <= swing <= _HIGH_SWING or wanted == gain:
                break
            self.scope.set_gain(gain := wanted)
        if self.scope.is_clipped(trace):
            raise HardwareError(f"the signal clips even at {gain:g} dB: check the measuring cable")
        if swing < _NO_SIGNAL_SWING:
            raise HardwareError(
                f"there is no signal even at {gain:g} dB: connect the target's shunt to the "
                "scope's measuring input, and take off any jumper from SH- to SH+"
            )
        return swing

    def _run_until_sound(self, data: bytes, part: range) -> Capture:
        for _ in range(MAX_TRIES):
            try:
                return self._run(data, part)
            except (LinkError, TargetError, HardwareError) as error:
                cause = error
            try:
                self._restart()
            except HardwareError as error:
                raise HardwareError(f"{cause}; then {error}") from cause
            _log.warning("hushsign: %s; the target was reset", cause)
        raise HardwareError(f"{MAX_TRIES} captures in a row failed: {cause}") from cause

    def _run(self, data: bytes, part: range) -> Capture:
        device = self._device
        if not self._entropy_is_selected:
            device.select_entropy(self._entropy)
            self._entropy_is_selected = True
        operation = device.stage(self._operation, data)
        time.sleep(SETTLING_SECONDS)
        try:
            trace = self.scope.capture(part, partial(device.start, operation), self._wait)
        except HardwareError:
            with suppress(LinkError, HardwareError):
                device.link.receive()  # A refusal by the target is the better explanation.
            raise
        output = device.finish(operation)
        if not self._is_correct(data, output):
            raise HardwareError(f"{self._operation} gave a wrong result")
        # The scope's own count of the trigger's length is not always cleared between captures.
        return Capture(trace, output, device.cycles() * self.scope.samples_per_cycle)

    def _restart(self) -> None:
        """The next run seeds the chip again, and its input brings the key."""
        self._entropy_is_selected = False
        self._device.reset()
        self.scope.set_sampling(self.scope.samples_per_cycle, stream=self.scope.streaming)
