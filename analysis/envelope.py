"""Reduces a long trace to as many columns as a plot has pixels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushsign.analysis.window import check_window

COLUMNS = 1000


class Envelope(NamedTuple):
    """Column i stands for the samples from `edges[i]` up to `edges[i + 1]`."""

    edges: NDArray[np.int64]
    low: NDArray[Any]
    mean: NDArray[np.float64]
    high: NDArray[Any]


def envelope(values: NDArray[Any], window: range | None = None) -> Envelope:
    """Reduce `window` to at most COLUMNS columns. Every sample is in one, so no peak is lost."""
    window = range(len(values)) if window is None else window
    check_window(window, len(values))
    columns = min(COLUMNS, len(window))
    edges = window.start + np.arange(columns + 1) * len(window) // columns
    parts = np.split(values[window.start : window.stop], edges[1:-1] - window.start)
    low, mean, high = (np.array([f(part) for part in parts]) for f in (np.min, np.mean, np.max))
    return Envelope(edges, low, mean, high)
