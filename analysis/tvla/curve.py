"""The t scores of one kind of test, reduced to what a report and its plot need."""

from dataclasses import dataclass, field

from hushsign.analysis.traces import Floats


@dataclass(frozen=True)
class Curve:
    """The outcome of one kind of test."""

    order: int
    multivariate: bool
    tests: int
    leaking: int
    unrepeated: int
    """Peaks, over all traces or in one set alone, that the two sets do not both show."""
    first_unrepeated: int | None
    threshold: float
    window: range
    step: int
    envelope: Floats = field(repr=False, compare=False)
    """The largest |t| in each run of `step` samples, so that no peak is lost."""

    @property
    def name(self) -> str:
        tuples = {2: "all pairs", 3: "all triples"}
        return f"order {self.order}" + (f", {tuples[self.order]}" if self.multivariate else "")

    @property
    def max_t(self) -> float:
        return float(self.envelope.max())
