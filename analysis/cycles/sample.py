"""The cycle counts of repeated calls."""

import math
import statistics
from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    """For signatures, `predicted` is the model's mean for the checks that they failed."""

    cycles: list[int]
    attempts: float | None = None
    predicted: int | None = None

    @property
    def mean(self) -> int:
        return round(statistics.fmean(self.cycles))

    @property
    def standard_error(self) -> int:
        return round(statistics.stdev(self.cycles) / math.sqrt(len(self.cycles)))

    def percentile(self, percent: float) -> int:
        """The smallest count that this share of the sample does not exceed."""
        return sorted(self.cycles)[math.ceil(len(self.cycles) * percent / 100) - 1]
