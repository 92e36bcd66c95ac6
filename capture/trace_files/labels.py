"""Finds the class of each trace, in its file or beside it."""

import re
from collections.abc import Callable
from functools import partial
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.errors import InputError
from hushsign.capture.rows import Rows
from hushsign.capture.trace_files.classes import fixed_or_not, two_classes
from hushsign.capture.trace_files.formats import Arrays, listing, names_like
from hushsign.capture.trace_files.npy import NPY_MAGIC, first_bytes, npy_rows
from hushsign.capture.trace_files.text_labels import read_text_labels

MAX_LABEL_BYTES = 1 << 31


class Labels(NamedTuple):
    origin: str
    size: int
    classes: Callable[[int], NDArray[np.uint8]]
    """The classes of the first so many traces. What pads the labels has no say in them."""


def labels_beside(path: Path) -> Path:
    return path.with_name(f"{path.stem}.labels.npy")


def split_column(choice: str) -> tuple[str, int | None]:
    """NAME[N] is column N of NAME."""
    match = re.fullmatch(r"(.+)\[(\d{1,9})\]", choice)
    return (match[1], int(match[2])) if match else (choice, None)


def find_labels(
    path: Path, arrays: Arrays, traces: str, choice: str | PathLike[str] | None
) -> Labels:
    """The labels for the array `traces` in `path`. A string may name an array, or else a file."""
    choice = _default(path, arrays, traces) if choice is None else choice
    if not isinstance(choice, str):
        return _from_file(Path(choice), None, str(Path(choice)))
    name, column = split_column(choice)
    names = names_like(arrays, name.lstrip("/"))
    if len(names) > 1:
        raise InputError(f"{path} has {' and '.join(names)}; choose one with --labels")
    if names:
        return _from_array(arrays[names[0]](), column, choice)
    if not name or not Path(name).exists():
        raise InputError(
            f"the labels {name!r} are no file and not in {path}, which has: {listing(arrays)}"
        )
    return _from_file(Path(name), column, choice)


def _default(path: Path, arrays: Arrays, traces: str) -> str | Path:
    """Labels in the same group as the traces come first."""
    group = traces.rpartition("/")[0]
    siblings = {name: arrays[name] for name in arrays if name.rpartition("/")[0] == group}
    inside = names_like(siblings, "labels", "label") or names_like(arrays, "labels", "label")
    file = path.absolute() if path.is_dir() else path
    beside = [labels_beside(file).with_suffix(suffix) for suffix in (".npy", ".txt", ".csv")]
    if "traces" in path.stem:
        beside.append(path.with_name(f"{path.stem.replace('traces', 'labels')}.npy"))
    found: list[str | Path] = [*inside] or [each for each in beside if each.exists()]
    if len(found) > 1:
        raise InputError(f"the labels could be {' or '.join(map(str, found))}; give --labels")
    if not found:
        raise InputError(
            f"{path} has no labels: put them in {beside[0].name}, or name a file or an array "
            f"with --labels; it has: {listing(arrays)}"
        )
    return found[0]


def _from_file(file: Path, column: int | None, origin: str) -> Labels:
    if first_bytes(file) == NPY_MAGIC:
        return _from_array(npy_rows(file, str(file)), column, origin)
    words, lines = read_text_labels(file, column)
    return Labels(
        origin,
        words.size,
        lambda count: two_classes(words[:count], lambda at: f"{file}, line {lines[at]}"),
    )


def _from_array(rows: Rows, column: int | None, origin: str) -> Labels:
    width = prod(rows.shape[1:])
    if rows.dtype.kind not in "iufbSUO" or not rows.dtype.itemsize:
        raise InputError(f"{rows.name} must hold numbers or words as labels, not {rows.dtype}")
    if not 1 <= prod(rows.shape) * rows.dtype.itemsize <= MAX_LABEL_BYTES:
        raise InputError(
            f"{rows.name} has shape {rows.shape}; labels may take 1 to {MAX_LABEL_BYTES:,} bytes"
        )
    if column is not None and column >= width:
        raise InputError(f"there is no {origin}: its last column is {width - 1}")
    # MATLAB saves a vector as one row.
    count = width if rows.shape[0] == 1 and column is None else rows.shape[0]
    return Labels(origin, count, partial(_array_classes, rows, column, origin))


def _array_classes(rows: Rows, column: int | None, origin: str, count: int) -> NDArray[np.uint8]:
    values: NDArray[Any] = rows[:count]
    values = values.reshape(len(values), -1)
    if column is not None:
        values = values[:, [column]]
    if rows.shape[0] > 1 and values.shape[1] > 1:
        return fixed_or_not(values, origin)
    return two_classes(values.ravel()[:count], lambda at: f"{rows.name}, row {at:,}")
