"""The datasets of an HDF5 file, such as eShard's .ets. No other file is ever opened."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import h5py

from hushsign.capture.errors import InputError
from hushsign.capture.rows import Index, Rows, in_chunks, reading


def hdf5_arrays(path: Path) -> dict[str, Callable[[], Rows]]:
    arrays: dict[str, Callable[[], Rows]] = {}

    def note(name: str, link: Any) -> None:
        if not isinstance(link, h5py.HardLink):
            arrays[name] = partial(_refuse_link, f"{name} in {path}", link)
        elif isinstance(file[name], h5py.Dataset) and file[name].shape:
            arrays[name] = partial(_open_dataset, path, name)

    with reading(f"{path} as an HDF5 file"), h5py.File(path, "r") as file:
        file.visititems_links(note)
    return arrays


def _refuse_link(what: str, link: Any) -> Rows:
    """Even a soft link can lead through an external one."""
    target = f"{link.path} in {getattr(link, 'filename', 'the same file')}"
    raise InputError(f"{what} is a link, and none is followed; name {target} instead")


def _open_dataset(path: Path, name: str) -> Rows:
    what = f"{name} in {path}"
    with reading(what), h5py.File(path, "r") as file:
        dataset = file[name]
        # These could name any file, and a virtual dataset reads a missing one as zeros.
        if dataset.is_virtual or dataset.external:
            raise InputError(f"{what} keeps its values in other files; copy them into one dataset")
        if dataset.dtype.hasobject and not h5py.check_string_dtype(dataset.dtype):
            raise InputError(f"{what} holds references or rows of unequal length")
        read = partial(_read, path.absolute(), name)
        if not dataset.chunks:
            written = len(dataset) if dataset.id.get_storage_size() else 0
            return Rows(what, dataset.shape, dataset.dtype, read, written=written)
        corners: list[tuple[int, ...]] = []
        dataset.id.chunk_iter(lambda chunk: corners.append(chunk.chunk_offset))
        return in_chunks(Rows(what, dataset.shape, dataset.dtype, read), dataset.chunks, corners)


def _read(path: Path, name: str, index: Index) -> Any:
    with h5py.File(path, "r") as file:
        return file[name][index]
