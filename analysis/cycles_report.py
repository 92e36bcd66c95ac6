"""Benchmark results, as tables, CSV and JSON."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from tabulate import tabulate

from hushsign.analysis.cycles_published import SOURCE, published_breakdown

Source = Literal["modelled", "measured", "published"]

TOTALS = "Totals"
STEPS = "One accepted attempt by step"
GADGETS = "Gadgets"
SAMPLE = "Real signatures"
MEMORY = "Memory"
RANDOMNESS = "Randomness, set-up and one attempt"
ONE_ATTEMPT = "Set-up and one accepted attempt"


class Figure(NamedTuple):
    section: str
    name: str
    value: float
    unit: str
    source: Source


@dataclass(frozen=True)
class Sample:
    """Cycles of real signatures. `predicted` is the cost model's mean for the work they did."""

    signatures: int
    mean: int
    standard_error: int
    attempts: float | None = None
    predicted: int | None = None


@dataclass(frozen=True)
class Measurement:
    """The costs of one firmware image. Hardware gives no breakdown, mean or randomness."""

    set: int
    profile: str
    shares: int
    board: str
    control: str | None
    source: Source
    keygen: int
    one_attempt: int
    verify: int
    gadgets: dict[str, int]
    memory: dict[str, int]
    expected_attempts: float
    mean_signature: int | None = None
    breakdown: dict[str, int] = field(default_factory=dict)
    randomness: dict[str, int] = field(default_factory=dict)
    sample: Sample | None = None

    @property
    def label(self) -> str:
        return f"d={self.shares}" if self.shares > 1 else self.profile

    @property
    def published(self) -> dict[str, int]:
        return published_breakdown(self.set, self.shares)

    def figures(self) -> Iterator[Figure]:
        """Every number, with its unit and where it comes from."""
        published = sum(self.published.values()) or None
        yield from self._section(TOTALS, "cycles", {ONE_ATTEMPT: self.one_attempt})
        if published:
            yield Figure(TOTALS, ONE_ATTEMPT, published, "cycles", "published")
            share = round(100 * self.one_attempt / published, 1)
            yield Figure(TOTALS, "Share of the published figure", share, "%", self.source)
        others = {
            "Mean signature": self.mean_signature,
            "Key generation": self.keygen,
            "Verification": self.verify,
        }
        yield from self._section(TOTALS, "cycles", others)
        if self.breakdown:
            yield from self._section(STEPS, "cycles", self.breakdown | {"Total": self.one_attempt})
        if self.breakdown and published:
            for name, cycles in (self.published | {"Total": published}).items():
                yield Figure(STEPS, name, cycles, "cycles", "published")
        if sample := self.sample:
            counts = {"Signatures": sample.signatures, "Mean attempts": sample.attempts}
            means = {
                "Mean": sample.mean,
                "Standard error": sample.standard_error,
                "Cost model, given their attempts": sample.predicted,
            }
            yield from self._section(SAMPLE, "count", counts)
            yield from self._section(SAMPLE, "cycles", means)
        yield from self._section(GADGETS, "cycles", self.gadgets)
        yield from self._section(MEMORY, "bytes", self.memory)
        yield from self._section(RANDOMNESS, "words", self.randomness)

    def _section(self, section: str, unit: str, values: dict[str, Any]) -> Iterator[Figure]:
        for name, value in values.items():
            if value is not None:
                yield Figure(section, name, value, unit, self.source)


@dataclass(frozen=True)
class Benchmark:
    """Measurements of one parameter set, one column each."""

    measurements: Sequence[Measurement]

    def table(self, section: str, style: str = "simple") -> str:
        """One section in a style of `tabulate`; empty if it has no figure."""
        columns: dict[str, dict[str, str]] = {}
        units = []
        divisor, cycles = (1, "cycles") if section == GADGETS else (1000, "kcycles")
        for measurement in self.measurements:
            for figure in measurement.figures():
                if figure.section != section:
                    continue
                column, row = measurement.label, figure.name
                if figure.source == "published" and section == STEPS:
                    column += " published"
                elif figure.source == "published":
                    row = "The same, published"
                columns.setdefault(column, {})[row] = _format(figure, divisor)
                units.append(figure.unit)
            if section == MEMORY:
                columns[measurement.label]["Board"] = measurement.board
        if not columns:
            return ""
        names = max(columns.values(), key=len)
        rows = [[name, *(cells.get(name, "") for cells in columns.values())] for name in names]
        unit = f"{cycles}, {self.measurements[0].source}" if "cycles" in units else units[0]
        return tabulate(
            rows,
            [f"{section} ({unit})", *columns],
            tablefmt=style,
            colalign=["left", *["right"] * len(columns)],
            disable_numparse=True,
        )

    def tables(self, style: str = "simple") -> str:
        sections = (TOTALS, STEPS, SAMPLE, GADGETS, MEMORY, RANDOMNESS)
        return "\n\n".join(filter(None, (self.table(section, style) for section in sections)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "measurements": [
                asdict(measurement) | {"published": measurement.published}
                for measurement in self.measurements
            ],
            "published_source": SOURCE,
        }

    def to_csv(self) -> str:
        """One figure a row."""
        keys = ("set", "profile", "shares", "board", "control")
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*keys, *Figure._fields])
        for measurement in self.measurements:
            configuration = [getattr(measurement, key) for key in keys]
            writer.writerows([*configuration, *figure] for figure in measurement.figures())
        return text.getvalue()

    def __str__(self) -> str:
        first = self.measurements[0]
        control = f", control {first.control}" if first.control else ""
        origin = {"modelled": "modelled by the emulator", "measured": "read from the board's DWT"}
        notes = [f"Cycles are {origin[first.source]}. d is the number of shares."]
        if first.mean_signature:
            notes.append(f"The mean signature takes {first.expected_attempts:.2f} attempts.")
        if any(measurement.published for measurement in self.measurements):
            notes.append(f"Published: {SOURCE}.")
        return "\n\n".join([f"ML-DSA-{first.set}{control}", self.tables(), "\n".join(notes)])


def _format(figure: Figure, cycles_divisor: int) -> str:
    if figure.unit == "cycles" and cycles_divisor > 1:
        return f"{figure.value / cycles_divisor:,.1f}"
    return f"{figure.value:,}{'%' if figure.unit == '%' else ''}"
