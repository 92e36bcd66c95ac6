"""Checks of the Python API's arguments."""

from collections.abc import Collection, Hashable
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import TypeVar

from hushsign.capture.errors import InputError

_T = TypeVar("_T")
# Too short for a seed in any spelling.
_MAX_QUOTED = 32


def quoted(value: object) -> str:
    """Show a refused value, or only its type if it could be a key given in the wrong place."""
    return text if len(text := repr(value)) <= _MAX_QUOTED else f"<{type(value).__name__}>"


def require_choice(what: str, value: object, choices: Collection[_T]) -> _T:
    """Return the choice that equals `value`, so that 2.0 or a NumPy 2 becomes 2."""
    for choice in choices:
        if isinstance(value, Hashable) and choice == value:  # an array compares by element
            return choice
    known = ", ".join(map(str, choices))
    raise InputError(f"unsupported {what} {quoted(value)}: choose from {known}")


def require_options(given: Collection[str], known: Collection[str]) -> None:
    if unknown := set(given) - set(known):
        raise InputError(f"unknown option {min(unknown)!r}: choose from {', '.join(known)}")


def require_path(what: str, value: object) -> Path:
    if not isinstance(value, str | PathLike):
        raise InputError(f"{what} must be a path, not {type(value).__name__}")
    return Path(value)


def require_integer(what: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, Integral):
        raise InputError(f"{what} must be an integer, not {quoted(value)}")
    require_number(what, value, low, high)


def require_number(what: str, value: float, low: float, high: float) -> None:
    if not (isinstance(value, Real) and low <= value <= high):
        raise InputError(f"{what} must be {low:,} to {high:,}, not {quoted(value)}")


def require_bytes(what: str, value: object, length: int | None = None) -> bytes:
    """Return `value` as immutable bytes. A refusal never quotes it, since it may be secret."""
    if not isinstance(value, bytes | bytearray | memoryview):
        raise InputError(f"{what} must be bytes, not {type(value).__name__}")
    data = bytes(value)
    if length is not None and len(data) != length:
        raise InputError(f"{what} has {length} bytes, not {len(data)}")
    return data
