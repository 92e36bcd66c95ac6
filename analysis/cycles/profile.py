"""The cycles of a call, function by function."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field, fields
from typing import Any

from hushsign.analysis.cycles.sample import Sample
from hushsign.analysis.cycles.tables import csv_table, text_table


@dataclass(frozen=True)
class FunctionCycles:
    """A function's share of a profile, with and without its callees."""

    function: str
    calls: int
    inclusive: int
    exclusive: int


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
        return csv_table([f.name for f in fields(FunctionCycles)], map(astuple, self.functions))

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


def function_table(heading: str, functions: Sequence[FunctionCycles], limit: int) -> str:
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
    return text_table([f"{heading} (cycles)", "calls", "with callees", "own", "share"], rows)
