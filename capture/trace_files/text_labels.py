"""Labels in a text file: a list, or one column of a table as spreadsheets save it."""

import csv
import sys
from array import array
from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.errors import InputError
from hushsign.capture.rows import reading
from hushsign.capture.trace_files.classes import meaning

MAX_TEXT_BYTES = 1 << 28
_HEADINGS = ("label", "labels", "class", "group")
_MAX_TITLE_ROWS = 20


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell]


def read_text_labels(file: Path, column: int | None) -> tuple[NDArray[Any], Sequence[int]]:
    """The labels as they are spelled, and the line of each."""
    if file.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{file} has more than {MAX_TEXT_BYTES:,} bytes; save the labels as .npy")
    with reading(f"{file} as an .npy file or a table in UTF-8"):
        text = file.read_text("utf-8-sig")
        # Titles vary, so the last row shows the table's form.
        last_line = text.rstrip("\n\t ,;").rpartition("\n")[2]
        delimiter = next((mark for mark in "\t;," if mark in last_line), " ")
        if delimiter == " " and len(last_line.split()) == 1:
            delimiter = next((mark for mark in "\t;," if mark in text), ",")
        rows = _rows(text, delimiter)
        top = list(islice(rows, _MAX_TITLE_ROWS + 1))
        if not top:
            raise InputError(f"{file} holds no labels")
        if len(top) == 1:
            words = [cell for cell in top[0].cells if cell]
            return np.array(words, object), [top[0].line] * len(words)
        last = next(_rows(last_line, delimiter), top[-1])
        column, first = _find_column(file, top, last, column)
        return _read_column(file, chain(top[first:], rows), column, len(last.filled) == 1)


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if any(stripped := [cell.strip() for cell in cells]):
            yield _Row(reader.line_num, stripped)


def _find_column(file: Path, top: list[_Row], last: _Row, column: int | None) -> tuple[int, int]:
    """The labels' column, and the index of the first row below the titles and the heading."""
    if column is None and len(last.filled) == 1:
        column = last.filled[0]
    for below, row in reversed(list(enumerate(top, 1))):
        named = [at for at in row.filled if row.cells[at].lower() in _HEADINGS]
        if column in named:
            return column, below
        if column is None and len(named) == 1 and len(row.cells) >= len(last.cells):
            return named[0], below
    if column is None:
        raise InputError(
            f"{file} has {len(last.filled)} columns; head only the right one `label`, "
            f"or choose it as in {file}[0]"
        )
    # A title is a word that does not come back.
    words = [meaning(row.cells[column]) if column in row.filled else "" for row in top]
    is_label = [
        isinstance(word, float) or (word != "" and word in words[at + 1 :])
        for at, word in enumerate(words)
    ]
    return column, is_label.index(True) if any(is_label) else 0


def _read_column(
    file: Path, rows: Iterator[_Row], column: int, is_alone: bool
) -> tuple[NDArray[Any], Sequence[int]]:
    words, lines, numbers = [], array("L"), array("q")
    for line, cells in rows:
        if column >= len(cells) or not cells[column]:
            raise InputError(f"{file}, line {line}: column {column} has no label")
        if is_alone and len(cells) - cells.count("") > 1:
            raise InputError(f"{file}, line {line}: expected one label, found several columns")
        words.append(sys.intern(cells[column]))
        lines.append(line)
        if column and cells[0].isdecimal() and len(cells[0]) < 10:
            numbers.append(int(cells[0]))
    steps = np.diff(numbers)
    is_numbered = len(numbers) == len(words) and (np.diff(np.sort(numbers)) == 1).all()
    if is_numbered and (steps != 1).any():
        raise InputError(
            f"{file}, line {lines[int(np.argmax(steps != 1)) + 1]}: the first column numbers the "
            "traces out of order; sort the table by it"
        )
    return np.array(words, object), lines
