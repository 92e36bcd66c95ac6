"""Turns labels, or the inputs of a device, into the classes 0 and 1."""

import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.errors import InputError

# How much commoner than any other input the fixed one must be.
_FIXED_MAJORITY = 4
_TRUTH = {"false": 0.0, "true": 1.0}


def meaning(label: object) -> float | str:
    """The number that a label spells, or else the word in lower case."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    word = unicodedata.normalize("NFKC", text).strip().lower()
    try:
        return float(_TRUTH.get(word, word))
    except ValueError:
        return word


def two_classes(labels: NDArray[Any], place: Callable[[int], str]) -> NDArray[np.uint8]:
    """Of two numbers or two words, the lower is class 0. |t| is the same either way round.

    `place` says where the label with a given index stands.
    """
    distinct, firsts, which, counts = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    values: list[Any] = distinct.tolist()
    if labels.dtype.kind in "SUO":
        values = [meaning(value) for value in values]
    classes: list[Any] = []
    # The commonest come first, so that a message points at the stray.
    for at in np.lexsort((firsts, -counts)).tolist():
        value = values[at]
        if value in classes:
            continue
        is_missing = value == "" or value != value
        is_mixed = classes and isinstance(value, str) != isinstance(classes[0], str)
        if is_missing or is_mixed or len(classes) == 2:
            beside = f" beside {' and '.join(map(_shown, classes))}" if classes else ""
            raise InputError(
                f"{place(firsts[at])}: found the label {_shown(value)}{beside}; "
                "labels are two numbers or two words, such as 0 and 1"
            )
        classes.append(value)
    if len(classes) == 1:
        raise InputError(
            f"{place(0)}: this and every other label is {_shown(classes[0])}; "
            "a t-test needs two classes"
        )
    return np.array([value == max(classes) for value in values], np.uint8)[which]


def _shown(value: float | str) -> str:
    return repr(value[:20]) if isinstance(value, str) else f"{value:g}"


def fixed_or_not(inputs: NDArray[Any], name: str) -> NDArray[np.uint8]:
    """Class 0 is the row that keeps coming back. Two rows alone are the two classes."""
    if inputs.dtype.hasobject:
        raise InputError(f"{name} has several words a row; choose one as in {name}[0]")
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
