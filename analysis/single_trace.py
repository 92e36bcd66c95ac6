"""One trace with its phases."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushsign.analysis.envelope import envelope
from hushsign.analysis.errors import AnalysisError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Phase(NamedTuple):
    """One call of a routine, under the name of the step that it belongs to."""

    name: str
    samples: range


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

        columns = envelope(self.samples, window)
        return plot_trace(self.title, self.unit, columns, self.phases).saved(path)
