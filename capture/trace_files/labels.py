"""Finds the class of each trace, in its file or beside it."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.errors import InputError
from hushsign.capture.trace_files.formats import NPY_MAGIC, PICKLE_MAGIC, Arrays, first_bytes
from hushsign.capture.trace_files.rows import Rows, npy_rows

# How much commoner than any other input the fixed one must be.
_FIXED_MAJORITY = 4


def names_like(arrays: Arrays, *wanted: str) -> list[str]:
    """The first exact match, or else all that match in any case and in any group."""
    lowered = [name.lower() for name in wanted]
    exact = [name for name in wanted if name in arrays][:1]
    return exact or [name for name in arrays if name.rpartition("/")[2].lower() in lowered]


def listing(arrays: Arrays) -> str:
    return ", ".join(list(arrays)[:20]) or "nothing"


def labels_beside(path: Path) -> Path:
    return path.with_name(f"{path.stem}.labels.npy")


def read_labels(path: Path, arrays: Arrays, choice: str | Path | None) -> tuple[NDArray[Any], str]:
    """Return the labels of the traces in `path`, and where they come from."""
    choice = _default(path, arrays) if choice is None else choice
    if isinstance(choice, str):
        column = re.fullmatch(r"(.+)\[(\d+)\]", choice)
        names = names_like(arrays, column[1] if column else choice)
        if len(names) > 1:
            raise InputError(f"{path} has {' and '.join(names)}; choose one with --labels")
        if names:
            return _classes(arrays[names[0]](), choice, int(column[2]) if column else None), choice
        if not Path(choice).exists():
            raise InputError(
                f"the labels {choice} are no file and not in {path}, which has: {listing(arrays)}"
            )
    file = Path(choice)
    if first_bytes(file) == NPY_MAGIC:
        return _classes(npy_rows(file, str(file)), str(file), None), str(file)
    return _text_labels(file), str(file)


def _default(path: Path, arrays: Arrays) -> str | Path:
    inside = names_like(arrays, "labels", "label")
    beside = [labels_beside(path).with_suffix(suffix) for suffix in (".npy", ".txt", ".csv")]
    if "traces" in path.stem:
        beside.append(path.with_name(f"{path.stem.replace('traces', 'labels')}.npy"))
    found: list[str | Path] = [*inside] or [file for file in beside if file.exists()]
    if len(found) > 1:
        raise InputError(f"the labels could be {' or '.join(map(str, found))}; give --labels")
    if not found:
        raise InputError(
            f"{path} has no labels: put them in {beside[0].name}, or name a file or an array "
            f"with --labels; it has: {listing(arrays)}"
        )
    return found[0]


def _classes(rows: Rows, name: str, column: int | None) -> NDArray[Any]:
    if not rows.shape or 0 in rows.shape:
        raise InputError(f"{name} holds no labels: its shape is {rows.shape}")
    if rows.dtype.kind not in "iufb":
        raise InputError(f"the labels in {name} must be numbers, not {rows.dtype}")
    values = np.array(rows[:]).reshape(rows.shape[0], -1)
    if column is not None:
        if column >= values.shape[1]:
            raise InputError(f"there is no {name}: its last column is {values.shape[1] - 1}")
        values = values[:, [column]]
    return values.ravel() if 1 in values.shape else _fixed_or_not(values, name)


def _fixed_or_not(inputs: NDArray[Any], name: str) -> NDArray[np.uint8]:
    """Class 0 is the input that keeps coming back. Two inputs alone are the two classes."""
    whole = np.ascontiguousarray(inputs).view(f"V{inputs[0].nbytes}").ravel()
    _, which, counts = np.unique(whole, return_inverse=True, return_counts=True)
    if counts.size == 1:
        raise InputError(f"{name} is the same in every trace, so it gives no classes")
    second, first = np.sort(counts)[-2:]
    if counts.size > 2 and first < _FIXED_MAJORITY * second:
        raise InputError(
            f"{name} has no fixed value: its commonest rows occur {first:,} and {second:,} times; "
            f"if one column holds the class, choose it as in {name}[0]"
        )
    return np.asarray(which != counts.argmax(), np.uint8)


def _text_labels(file: Path) -> NDArray[np.uint8]:
    """One label on each line, below an optional heading, or all on one line."""
    if first_bytes(file).startswith(PICKLE_MAGIC):
        raise InputError(f"{file} is a pickle, which could run code and is never loaded")
    try:
        lines = file.read_text("utf-8-sig").lower().splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is neither an .npy file nor UTF-8 text: {error}") from error
    rows = [(at, re.findall(r'[^\s,;"]+', line)) for at, line in enumerate(lines, 1)]
    rows = [(at, words) for at, words in rows if words]
    if rows and rows[0][1] in (["label"], ["labels"], ["class"], ["group"]):
        del rows[0]
    labels = []
    for at, words in rows:
        if len(words) > 1 and len(rows) > 1:
            raise InputError(f"{file}, line {at}: expected one label, found {len(words)} columns")
        for word in words:
            digit = re.fullmatch(r"([01])(\.0*)?(e\+?0+)?", word)
            if not digit and word not in ("true", "false"):
                raise InputError(f"{file}, line {at}: a label is 0 or 1, not {word[:20]!r}")
            labels.append(int(digit[1]) if digit else word == "true")
    return np.array(labels, np.uint8)
