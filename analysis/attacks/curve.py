"""How an attack's success grows with its traces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Point(NamedTuple):
    """How many coefficients were right after so many traces, or are forecast to be."""

    traces: int
    right: int


@dataclass(frozen=True)
class SuccessCurve:
    """`chance` is the share of the attacked `coefficients` that guessing gets right."""

    coefficients: int
    measured: Sequence[Point]
    extrapolated: Sequence[Point]
    chance: float

    @property
    def success_rate(self) -> float:
        """The share of the attacked coefficients that the final guess has right."""
        return self.measured[-1].right / self.coefficients

    @property
    def traces_needed(self) -> int | None:
        """The trace count from which on every guess has all coefficients right."""
        return self._all_right_from(self.measured)

    @property
    def traces_forecast(self) -> int | None:
        """The same among the extrapolated points."""
        return self._all_right_from(self.extrapolated)

    @property
    def recovered(self) -> bool:
        return self.traces_needed is not None

    def _all_right_from(self, points: Sequence[Point]) -> int | None:
        count = None
        for point in reversed(points):
            if point.right < self.coefficients:
                break
            count = point.traces
        return count
