"""The datasets of an HDF5 file, such as eShard's .ets. No other file is ever opened."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import h5py

from hushsign.capture.errors import InputError
from hushsign.capture.rows import Index, Rows, in_chunks, reading


def hdf5_arrays(path: Path) -> dict[str, Callable[[], Rows]]:
    """Names are bytes in the file, and not always UTF-8."""
    arrays: dict[str, Callable[[], Rows]] = {}
    kinds: dict[bytes, int] = {}
    with reading(f"{path} as an HDF5 file"), h5py.File(path, "r") as file:
        file.id.links.visit(lambda key, link: kinds.update({key: link.type}), info=True)
        for key, kind in kinds.items():
            name = key.decode(errors="backslashreplace")
            if kind != h5py.h5l.TYPE_HARD:
                arrays[name] = partial(_refuse_link, f"{name} in {path}")
            elif isinstance(file[key], h5py.Dataset) and file[key].shape:
                arrays[name] = partial(_open_dataset, f"{name} in {path}", path, key)
    return arrays


def _refuse_link(what: str) -> Rows:
    """Even a soft link can lead through an external one."""
    raise InputError(f"{what} is a link, and none is followed; name the dataset that it leads to")


def _open_dataset(what: str, path: Path, key: bytes) -> Rows:
    with reading(what), h5py.File(path, "r") as file:
        dataset = file[key]
        # These could name any file, and a virtual dataset reads a missing one as zeros.
        if dataset.is_virtual or dataset.external:
            raise InputError(f"{what} keeps its values in other files; copy them into one dataset")
        if dataset.dtype.hasobject and not h5py.check_string_dtype(dataset.dtype):
            raise InputError(f"{what} holds references or rows of unequal length")
        read = partial(_read, path.absolute(), key)
        rows = Rows(what, dataset.shape, dataset.dtype, read, fill=dataset.fillvalue)
        if not dataset.chunks:
            return rows if dataset.id.get_storage_size() else replace(rows, written=0)
        corners: list[tuple[int, ...]] = []
        dataset.id.chunk_iter(lambda chunk: corners.append(chunk.chunk_offset))
        return in_chunks(rows, dataset.chunks, corners)


def _read(path: Path, key: bytes, index: Index) -> Any:
    with h5py.File(path, "r") as file:
        return file[key][index]
