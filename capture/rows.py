"""Arrays on disk that are read a slice at a time, and keep no file open in between.

So memory does not grow with the file, and a worker of a cluster can be handed one.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.errors import InputError, library_errors

Index = tuple[slice, ...]

MAX_ROWS = 100_000_000
MAX_COLUMNS = 1 << 32
MAX_CHUNK_BYTES = 1 << 31
BATCH_SAMPLES = 1 << 22
_LARGEST_BATCH_SAMPLES = 1 << 25


def reading(what: object) -> AbstractContextManager[None]:
    return library_errors(f"cannot read {what}", kind=InputError)


@dataclass(frozen=True)
class Rows:
    name: str
    """What messages call the array."""
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read: Callable[[Index], Any]
    chunk_rows: int = 1
    written: int = MAX_ROWS
    """The rows from this one on were allocated, but never stored."""
    fill: Any = 0
    """What a stored chunk holds where nothing was written."""

    def __post_init__(self) -> None:
        if not self.shape or min(self.shape) < 0:
            raise InputError(f"{self.name} has no rows: its shape is {self.shape}")
        if self.shape[0] > MAX_ROWS or prod(self.shape[1:]) > MAX_COLUMNS:
            raise InputError(
                f"{self.name} claims the shape {self.shape}; "
                f"the limit is {MAX_ROWS:,} rows of {MAX_COLUMNS:,} values"
            )

    def __getitem__(self, index: slice | Index) -> NDArray[Any]:
        rows, *others = index if isinstance(index, tuple) else (index,)
        start, stop, _ = rows.indices(self.shape[0])
        self.require_written(stop)
        with reading(f"{self.name}, which is damaged or was changed"):
            return np.asarray(self.read((slice(start, stop), *others)))

    def require_written(self, rows: int) -> None:
        """HDF5 and Zarr would make up the rest, usually as zeros."""
        if rows > self.written:
            raise InputError(
                f"{self.name} is incomplete: a chunk of row {self.written:,} is missing"
            )

    def first(self, count: int) -> Self:
        self.require_written(count)
        return replace(self, shape=(count, *self.shape[1:]))

    def batch_height(self, width: int) -> int:
        """Whole chunks where they fit, so that none is decompressed twice."""
        height = max(1, BATCH_SAMPLES // (self.chunk_rows * width)) * self.chunk_rows
        return max(1, min(height, _LARGEST_BATCH_SAMPLES // width))

    def batches(self, columns: range) -> Iterator[NDArray[Any]]:
        height = self.batch_height(len(columns))
        for top in range(0, self.shape[0], height):
            yield self[top : top + height, columns.start : columns.stop]


def in_chunks(rows: Rows, chunk: Sequence[int], corners: Iterable[Sequence[int]]) -> Rows:
    """`rows`, given the first row and column of each chunk that exists. It may not have holes."""
    if min(chunk) < 1 or prod(chunk) * rows.dtype.itemsize > MAX_CHUNK_BYTES:
        raise InputError(
            f"{rows.name} has chunks of shape {tuple(chunk)}; "
            f"one may take 1 to {MAX_CHUNK_BYTES:,} bytes"
        )
    inside = (at for at in corners if all(a < size for a, size in zip(at, rows.shape, strict=True)))
    found = Counter(corner[0] for corner in inside)
    across = prod(-(-size // step) for size, step in zip(rows.shape[1:], chunk[1:], strict=True))
    written = 0
    while found and found[written] == across:
        del found[written]
        written += chunk[0]
    rows = replace(rows, chunk_rows=chunk[0], written=written)
    if found:
        rows.require_written(rows.shape[0])
    return rows
