"""One trace with its phases, and its reduction to pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushsign.analysis.errors import AnalysisError
from hushsign.analysis.window import check_window

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLUMNS = 1000


class Phase(NamedTuple):
    """One call of a routine, under the name of the step that it belongs to."""

    name: str
    samples: range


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


@dataclass(frozen=True, eq=False)
class Trace:
    """`samples` are in `unit`. `phases` are in order, and do not overlap."""

    title: str
    unit: str
    samples: NDArray[np.int16] = field(repr=False)
    phases: Sequence[Phase] = field(default=(), repr=False)

    def windows(self, phase: str) -> list[range]:
        """The samples of each call in the named phase."""
        found = [samples for name, samples in self.phases if name == phase]
        if not found:
            known = "; ".join(dict.fromkeys(name for name, _ in self.phases)) or "none"
            raise AnalysisError(f"the trace has no phase {phase!r}; it has {known}")
        return found

    def plot(
        self, path: str | PathLike[str] | None = None, *, window: range | None = None
    ) -> "Figure":
        """Draw the trace, or `window` of it, below its phases; written to `path` if given."""
        from hushsign.analysis.trace_plot import plot_trace  # matplotlib takes a second to load

        return plot_trace(self, window, path)
