"""Benchmark results, as tables, CSV and JSON."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, dataclass, field, fields
from typing import Any

from tabulate import tabulate

from hushsign.analysis.cycles.measurement import (
    GADGETS,
    LATENCY,
    MEMORY,
    RANDOMNESS,
    ROUTINES,
    SAMPLE,
    SMALL,
    STEPS,
    TOTALS,
    Figure,
    FunctionCycles,
    Measurement,
    Sample,
)
from hushsign.analysis.cycles.published import SOURCE

SECTIONS = (TOTALS, STEPS, LATENCY, SAMPLE, ROUTINES, GADGETS, MEMORY, SMALL, RANDOMNESS)


@dataclass(frozen=True)
class Benchmark:
    """Measurements, one column each; `labels` replace the share counts as headings."""

    measurements: Sequence[Measurement]
    labels: Sequence[str] = ()

    @property
    def title(self) -> str:
        last = self.measurements[-1]
        notes = [f"ML-DSA-{last.set}", last.profile]
        notes += [f"{last.nonce} nonces"] * (last.nonce != "fips")
        notes += [f"control {last.control}"] * bool(last.control)
        return ", ".join(notes + ["stored expanded key"] * last.expanded_key)

    def table(self, section: str, style: str = "simple") -> str:
        """One section in a style of `tabulate`; empty if it has no figure."""
        columns: dict[str, dict[str, str]] = {}
        units = []
        divisor, cycles = (1, "cycles") if section in (GADGETS, ROUTINES) else (1000, "kcycles")
        labels = self.labels or [measurement.label for measurement in self.measurements]
        for label, measurement in zip(labels, self.measurements, strict=True):
            for figure in measurement.figures():
                if figure.section != section:
                    continue
                column, row = label, figure.name
                if figure.source == "published" and section in (STEPS, SMALL):
                    column += " published"
                elif figure.source == "published":
                    row = "The same, published"
                columns.setdefault(column, {})[row] = _format(figure, divisor)
                units.append(figure.unit)
            if section == MEMORY:
                columns[label] |= {"Strategy": measurement.memory, "Board": measurement.board}
        if not columns:
            return ""
        fullest_first = sorted(columns.values(), key=len, reverse=True)
        names = dict.fromkeys(name for cells in fullest_first for name in cells)
        rows = [[name, *(cells.get(name, "") for cells in columns.values())] for name in names]
        unit = f"{cycles}, {self.measurements[0].source}" if "cycles" in units else units[0]
        return text_table([f"{section} ({unit})", *columns], rows, style)

    def tables(self, sections: Iterable[str] = SECTIONS, style: str = "simple") -> str:
        return "\n\n".join(filter(None, (self.table(section, style) for section in sections)))

    def to_dict(self) -> dict[str, Any]:
        measurements = [measurement.to_dict() for measurement in self.measurements]
        return {"measurements": measurements, "published_source": SOURCE}

    def to_csv(self) -> str:
        """One figure a row."""
        keys = ("set", "profile", "shares", "board", "memory", "control", "expanded_key", "nonce")
        rows = (
            [*(getattr(measurement, key) for key in keys), *figure]
            for measurement in self.measurements
            for figure in measurement.figures()
        )
        return _csv([*keys, *Figure._fields], rows)

    def text(self, functions: int) -> str:
        """The tables, with each measurement's `functions` costliest functions."""
        first = self.measurements[0]
        origin = {"modelled": "modelled by the emulator", "measured": "read from the board's DWT"}
        notes = [f"Cycles are {origin[first.source]}. d is the number of shares."]
        if first.latency:
            notes.append(f"The mean signature takes {first.expected_attempts:.2f} attempts.")
        for nonce in sorted({measurement.nonce for measurement in self.measurements} - {"fips"}):
            notes.append(f"With {nonce} nonces, signatures verify but are not FIPS 204's bytes.")
        if any(measurement.published for measurement in self.measurements):
            notes.append(f"Published: {SOURCE}.")
        profiles = [
            function_table(f"Functions, {m.label}, one attempt", m.functions, functions)
            for m in self.measurements
            if m.functions and functions
        ]
        return "\n\n".join([self.title, self.tables(), *profiles, "\n".join(notes)])

    def __str__(self) -> str:
        return self.text(functions=0)


@dataclass(frozen=True)
class CallTiming:
    """Modelled cycles of repeated calls of one function. The profile is their sum."""

    symbol: str
    cpu: str
    sample: Sample
    returned: list[int]
    instructions: int
    rng_words: int
    peak_stack: int
    functions: list[FunctionCycles]
    buffers: dict[str, bytes] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the buffers, which may hold keys."""
        kept = {name: v for name, v in asdict(self).items() if name not in ("buffers", "sample")}
        cycles = {"source": "modelled", "mean": self.sample.mean, "cycles": self.sample.cycles}
        return kept | cycles

    def to_csv(self) -> str:
        """One function a row."""
        return _csv([f.name for f in fields(FunctionCycles)], map(astuple, self.functions))

    def text(self, functions: int) -> str:
        sample, calls = self.sample, len(self.sample.cycles)
        lines = [f"{self.symbol}: {sample.mean:,} modelled cycles on the {self.cpu}"]
        if calls > 1:
            lines.append(
                f"mean of {calls:,} calls; standard error {sample.standard_error:,}, least "
                f"{min(sample.cycles):,}, 99th percentile {sample.percentile(99):,}, "
                f"most {max(sample.cycles):,}"
            )
        values = set(self.returned)
        returned = str(self.returned[0]) if len(values) == 1 else f"{len(values)} different values"
        lines.append(
            f"returned {returned}; {round(self.instructions / calls):,} instructions, "
            f"{round(self.rng_words / calls):,} RNG words, {self.peak_stack:,} bytes of stack"
        )
        if functions:
            heading = f"Functions, all {calls:,} calls" if calls > 1 else "Functions"
            lines += ["", function_table(heading, self.functions, functions)]
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.text(functions=len(self.functions))


def function_table(
    heading: str, functions: Sequence[FunctionCycles], limit: int, style: str = "simple"
) -> str:
    """The `limit` functions with the most cycles of their own, and the sum of the others."""
    total = sum(row.exclusive for row in functions)
    ranked = sorted(functions, key=lambda row: -row.exclusive)

    def own(cycles: int) -> list[str]:
        return [f"{cycles:,}", f"{cycles / total:.1%}"]

    rows = [
        [row.function, f"{row.calls:,}", f"{row.inclusive:,}", *own(row.exclusive)]
        for row in ranked[:limit]
    ]
    if rest := ranked[limit:]:
        rows.append([f"{len(rest)} more", "", "", *own(sum(row.exclusive for row in rest))])
    return text_table([f"{heading} (cycles)", "calls", "with callees", "own", "share"], rows, style)


def text_table(headings: Sequence[str], rows: Iterable[Sequence[str]], style: str) -> str:
    alignment = ["left", *["right"] * (len(headings) - 1)]
    return tabulate(rows, headings, tablefmt=style, colalign=alignment, disable_numparse=True)


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def _format(figure: Figure, cycles_divisor: int) -> str:
    if figure.unit == "cycles" and cycles_divisor > 1:
        return f"{figure.value / cycles_divisor:,.1f}"
    return f"{figure.value:,}{'%' if figure.unit == '%' else ''}"
