"""The limits of a campaign, and checks of the numbers that callers pass."""

from numbers import Integral, Real

from hushsign.capture.errors import InputError

MAX_TRACES = 50_000_000
MAX_SEED = (1 << 64) - 1
MAX_WORKERS = 1024


def require_integer(what: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, Integral):
        raise InputError(f"{what} must be an integer, not {value!r}")
    require_number(what, value, low, high)


def require_number(what: str, value: float, low: float, high: float) -> None:
    if not (isinstance(value, Real) and low <= value <= high):
        raise InputError(f"{what} must be {low:,} to {high:,}, not {value!r}")
