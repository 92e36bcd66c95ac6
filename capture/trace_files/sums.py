"""Adds up the powers of stored samples in one pass, for a t-test of any order."""

import ctypes
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.native_build import build_native
from hushsign.capture.rows import Rows

# As in sums.c.
_SAMPLE_TYPES = (np.int16, np.float32, np.float64)
_ROWS_AT_ONCE = 4

_TYPICAL_ROWS = 15
_LARGEST_EXPONENT = 1023

Task = tuple[int, NDArray[np.uint8]]
"""The first row of a run, and the group of each of its rows."""


@dataclass(frozen=True)
class Summation:
    """Sums (x - origin) * scale and its powers, over `columns` of any run of traces.

    The origin is a value that the sample takes, so a constant one sums to exactly 0, and an offset
    costs no precision. The scale is a power of two that keeps the powers within a double's range.
    """

    traces: Rows
    columns: range
    groups: int
    powers: int
    origin: NDArray[Any]
    scale: NDArray[np.float64]

    def __call__(self, task: Task) -> NDArray[np.float64]:
        """Shaped (groups, powers, columns)."""
        (first_row, groups), width = task, len(self.columns)
        sums = np.zeros((self.groups, self.powers, width))
        height = self.traces.batch_height(width)
        for first in range(0, groups.size, height):
            members, top = groups[first : first + height], first_row + first
            batch = self.traces[top : top + members.size, self.columns.start : self.columns.stop]
            self._add(sums, _as_sample_type(batch), members)
        return sums

    def _add(self, sums: NDArray[Any], batch: NDArray[Any], members: NDArray[np.uint8]) -> None:
        scaled_origin, sample_type = self.origin * self.scale, _SAMPLE_TYPES.index(batch.dtype.type)
        centring = (self.scale.ctypes, scaled_origin.ctypes, len(self.columns))
        for group, total in enumerate(sums):
            rows = batch.ctypes.data + batch.strides[0] * np.flatnonzero(members == group)
            # The origin adds nothing, so it can make up the count.
            rows = np.append(rows, np.full(-rows.size % _ROWS_AT_ONCE, self.origin.ctypes.data))
            if rows.size:
                _add_powers()(
                    total.ctypes, self.powers, *centring, rows.ctypes, rows.size, sample_type
                )


def plan_summation(traces: Rows, columns: range, groups: int, powers: int) -> Summation:
    """The first few traces give the origin and the scale."""
    typical = np.sort(_as_sample_type(traces[:_TYPICAL_ROWS, columns.start : columns.stop]), axis=0)
    size = np.nan_to_num(np.abs(typical, dtype=np.float64), posinf=0).max(axis=0)
    _, exponent = np.frexp(np.where(size > 0, size, size.max()))
    scale = np.ldexp(1.0, np.minimum(-exponent, _LARGEST_EXPONENT))
    return Summation(traces, columns, groups, powers, typical[len(typical) // 2].copy(), scale)


def _as_sample_type(batch: NDArray[Any]) -> NDArray[Any]:
    """With each row in one piece. Rows that are already so are not copied."""
    wide = next((each for each in _SAMPLE_TYPES if np.can_cast(batch.dtype, each)), np.float64)
    if batch.dtype == wide and batch.flags.aligned and batch.strides[1] == batch.itemsize:
        return batch
    return np.array(batch, wide, order="C")


@cache
def _add_powers() -> Any:
    """Calls release the GIL."""
    # Without fused multiply-adds, every processor of a cluster rounds alike.
    flags = ["-O3", "-march=native", "-ffp-contract=off"]
    library = build_native("trace_sums", [Path(__file__).with_name("sums.c")], flags)
    function, pointer, size = ctypes.CDLL(str(library)).add_powers, ctypes.c_void_p, ctypes.c_size_t
    function.argtypes = [pointer, size, pointer, pointer, size, pointer, size, ctypes.c_int]
    function.restype = None
    return function
