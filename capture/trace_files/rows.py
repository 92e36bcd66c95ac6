"""Arrays on disk that are read a slice at a time, and keep no file open in between.

So memory does not grow with the file, and a worker of a cluster can be handed one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path
from tokenize import TokenError
from typing import Any, Protocol

import h5py
import numpy as np
from numpy.typing import NDArray

from hushsign.capture.errors import InputError

Index = slice | tuple[slice, ...]


class Rows(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    def __getitem__(self, index: Index, /) -> NDArray[Any]: ...


@dataclass(frozen=True)
class MappedRows:
    """Uncompressed values, the first of which is `offset` bytes into the file."""

    path: Path
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    strides: tuple[int, ...]

    def __getitem__(self, index: Index) -> NDArray[Any]:
        content = np.memmap(self.path, mode="r")
        array: NDArray[Any] = np.ndarray(self.shape, self.dtype, content, self.offset, self.strides)
        return array[index]


@dataclass(frozen=True)
class Hdf5Rows:
    path: Path
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    chunks: tuple[int, ...] | None

    def __getitem__(self, index: Index) -> NDArray[Any]:
        try:
            with h5py.File(self.path, "r") as file:
                return np.asarray(file[self.name][index])
        except OSError as error:
            raise InputError(f"cannot read {self.name} in {self.path}: {error}") from error


@dataclass(frozen=True)
class JoinedRows:
    """The first `counts[i]` rows of each of the `parts`, one part after the other."""

    parts: Sequence[Rows]
    counts: Sequence[int]

    @property
    def shape(self) -> tuple[int, ...]:
        return (sum(self.counts), *self.parts[0].shape[1:])

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.result_type(*(part.dtype for part in self.parts))

    def __getitem__(self, index: Index) -> NDArray[Any]:
        rows, *others = index if isinstance(index, tuple) else (index,)
        start, stop, _ = rows.indices(self.shape[0])
        pieces = []
        for part, count in zip(self.parts, self.counts, strict=True):
            if start < count and stop > 0:
                pieces.append(part[slice(max(start, 0), min(stop, count)), *others])
            start, stop = start - count, stop - count
        return np.concatenate(pieces, dtype=self.dtype)


def npy_rows(path: Path, name: str) -> MappedRows:
    """Open an .npy file, which messages call `name`."""
    layout: Any = np.lib.format
    with path.open("rb") as stream:
        try:
            short = layout.read_magic(stream) == (1, 0)
            read_header = layout.read_array_header_1_0 if short else layout.read_array_header_2_0
            shape, by_column, dtype = read_header(stream)
        except (ValueError, SyntaxError, TokenError) as error:
            raise InputError(f"cannot read {name} as an .npy file: {error}") from error
        offset = stream.tell()
    if min(shape, default=0) < 0:
        raise InputError(f"{name} is damaged: it claims the shape {shape}")
    if dtype.hasobject:
        raise InputError(
            f"{name} holds pickled Python objects, which could run code and are never loaded; "
            "save one array of numbers, with rows of equal length"
        )
    needed, size = offset + prod(shape) * dtype.itemsize, path.stat().st_size
    if size < needed:
        raise InputError(f"{name} is truncated: it has {size:,} of {needed:,} bytes")
    inner = [shape[:axis] if by_column else shape[axis + 1 :] for axis in range(len(shape))]
    strides = tuple(dtype.itemsize * prod(sizes) for sizes in inner)
    return MappedRows(path.absolute(), offset, shape, dtype, strides)
