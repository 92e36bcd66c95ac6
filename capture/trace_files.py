"""Reads traces from a store, an .npz archive or an HDF5 file, without loading them whole."""

import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np

from hushsign.capture.errors import InputError
from hushsign.capture.store import Recording, check_space, read_store

_ARRAYS = ("traces", "labels")


@contextmanager
def open_recording(path: Path) -> Iterator[Recording]:
    """The format comes from the content, not the name. Nothing is ever unpickled."""
    if path.is_dir():
        yield read_store(path)
    elif h5py.is_hdf5(path):
        with h5py.File(path, "r") as file:
            _require_arrays(
                path, [name for name in file if isinstance(file.get(name), h5py.Dataset)]
            )
            yield Recording(file["traces"], np.asarray(file["labels"]))
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield _unpack(path, Path(folder))


def _unpack(path: Path, folder: Path) -> Recording:
    """An archive's members can be mapped into memory only once they are files."""
    try:
        with zipfile.ZipFile(path) as archive:
            _require_arrays(path, [name.removesuffix(".npy") for name in archive.namelist()])
            members = [archive.getinfo(f"{name}.npy") for name in _ARRAYS]
            check_space(folder, sum(m.file_size for m in members), f"the arrays of {path}")
            traces, labels = (
                np.lib.format.open_memmap(archive.extract(member, folder), mode="r")  # type: ignore[no-untyped-call]
                for member in members
            )
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError, RuntimeError) as error:
        raise InputError(f"cannot read {path} as an .npz or HDF5 file: {error}") from error
    return Recording(traces, np.array(labels))


def _require_arrays(path: Path, names: Collection[str]) -> None:
    if not all(name in names for name in _ARRAYS):
        found = ", ".join(list(names)[:10]) or "none"
        raise InputError(f"{path} needs arrays named traces and labels; it has: {found}")
