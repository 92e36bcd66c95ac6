"""Replays a function of a Cortex-M4 image for many traces at once, under the leakage model."""

from hushsign.capture.leakage.native import LANES
from hushsign.capture.leakage.records import (
    RNG,
    DivergenceError,
    Inputs,
    Opening,
    Reference,
    ReplayError,
    Results,
    Violation,
)
from hushsign.capture.leakage.replay import Replay
from hushsign.capture.leakage.samples import Component, SampleMap
from hushsign.capture.leakage.sums import PowerSums, windows

__all__ = [
    "LANES",
    "RNG",
    "Component",
    "DivergenceError",
    "Inputs",
    "Opening",
    "PowerSums",
    "Reference",
    "Replay",
    "ReplayError",
    "Results",
    "SampleMap",
    "Violation",
    "windows",
]
