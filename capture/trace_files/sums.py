"""Reads stored traces in batches, and adds them up for a first-order t-test."""

import ctypes
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.build import build_native
from hushsign.capture.trace_files.rows import Rows

_BATCH_SAMPLES = 1 << 22
_LARGEST_BATCH_SAMPLES = 1 << 25


def batch_height(traces: Rows, width: int) -> int:
    """Whole chunks where they fit, so that none is decompressed twice."""
    chunk = (getattr(traces, "chunks", None) or (1,))[0]
    height = max(1, _BATCH_SAMPLES // (chunk * width)) * chunk
    return max(1, min(height, _LARGEST_BATCH_SAMPLES // width))


def can_sum(traces: Rows) -> bool:
    return bool(np.can_cast(traces.dtype, np.int16))


def sum_rows(
    traces: Rows, columns: range, first_row: int, groups: NDArray[np.uint8], group_count: int
) -> NDArray[np.int64]:
    """Sums and sums of squares, shaped (groups, 2, columns), of one row for each of `groups`."""
    sums = np.zeros((group_count, 2, len(columns)), np.int64)
    height = batch_height(traces, len(columns))
    for first in range(0, groups.size, height):
        members, top = groups[first : first + height], first_row + first
        batch = traces[top : top + members.size, columns.start : columns.stop]
        batch = np.require(batch, np.int16, ["C", "A"])
        if batch.shape != (members.size, len(columns)):
            raise ValueError(f"the traces end before trace {top + members.size:,}")
        for group, (total, squares) in enumerate(sums):
            starts = batch.ctypes.data + batch.strides[0] * np.flatnonzero(members == group)
            _add_rows()(total.ctypes, squares.ctypes, len(columns), starts.ctypes, starts.size)
    return sums


@cache
def _add_rows() -> Any:
    """Calls release the GIL."""
    library = build_native("trace_sums", [Path(__file__).with_name("sums.c")], ["-O3"])
    function, pointer, size = ctypes.CDLL(str(library)).add_rows, ctypes.c_void_p, ctypes.c_size_t
    function.argtypes, function.restype = [pointer, pointer, size, pointer, size], None
    return function
