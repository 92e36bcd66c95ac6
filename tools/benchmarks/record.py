"""Every figure of every build, as a CSV file: the page's source, and the baseline for growth."""

import csv
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

from hushsign.analysis.cycles.measurement import FUNCTIONS, TOTALS, Measurement
from tools.benchmarks.runs import Run

TOLERANCE = 0.02

_COMMAND = "Command"
_TEXT_COLUMNS = (_COMMAND, "Compiler", "Board", "Strategy")


class Record:
    """A row for each build, and a column "section: name" for each figure."""

    def __init__(self, rows: list[dict[str, str]]) -> None:
        self._rows = {row[_COMMAND]: row for row in rows}

    @classmethod
    def of(cls, results: Mapping[Run, Measurement], compiler: str) -> Self:
        rows = []
        for run, result in results.items():
            texts = (run.options, compiler, result.board, result.memory)
            figures = {
                f"{figure.section}: {figure.name}": str(figure.value)
                for figure in result.figures()
                if figure.source != "published"
                and figure.section != FUNCTIONS
                and figure.unit != "percent"
            }
            rows.append(dict(zip(_TEXT_COLUMNS, texts, strict=True)) | figures)
        return cls(rows)

    @classmethod
    def read(cls, path: Path) -> Self:
        with path.open(newline="") as stream:
            return cls([{k: v for k, v in row.items() if v} for row in csv.DictReader(stream)])

    def write(self, path: Path) -> None:
        columns = dict.fromkeys(column for row in self._rows.values() for column in row)
        with path.open("w", newline="") as stream:
            writer = csv.DictWriter(stream, list(columns), lineterminator="\n")
            writer.writeheader()
            writer.writerows(self._rows.values())

    def text(self, run: Run, column: str) -> str:
        return self._rows[run.options][column]

    def figure(self, run: Run, name: str, section: str = TOTALS) -> float:
        return float(self.text(run, f"{section}: {name}"))

    def grown_since(self, before: Self) -> Iterator[str]:
        """Describe each figure that is more than TOLERANCE above its earlier value."""
        for command, row in self._rows.items():
            for column, old in before._rows.get(command, {}).items():
                if column in _TEXT_COLUMNS or column not in row:
                    continue
                if float(row[column]) > float(old) * (1 + TOLERANCE):
                    yield f"{command}: {column} grew from {old} to {row[column]}"
