"""Trace stores: a Zarr group of int16 `traces` and their `labels`, with how they were made."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from tqdm import tqdm
from zarr.storage import LocalStore

from hushsign.capture.errors import InputError
from hushsign.sites import SiteTable

FORMAT_VERSION = 1
CHUNK_SAMPLES = 1 << 16


@dataclass(frozen=True)
class Tile:
    """Some samples of some traces. Tiles come row by row, from left to right."""

    first_trace: int
    first_sample: int
    values: NDArray[np.int16]


@dataclass(frozen=True)
class Recording:
    """Traces on disk. `traces` has a shape and a dtype, and is read by slicing."""

    traces: Any
    labels: NDArray[Any]
    sites: SiteTable | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)


def check_space(folder: Path, needed: int, what: str) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        size = tqdm.format_sizeof
        raise InputError(
            f"{what} need {size(needed, 'B')}, and {folder.absolute()} has {size(free, 'B')} free"
        )


def read_store(path: Path) -> Recording:
    """Open a store, or any Zarr group with `traces` and `labels`."""
    try:
        # Zarr garbles the names of chunks if a relative path such as "s" recurs in them.
        group: Any = zarr.open_group(LocalStore(path.absolute(), read_only=True), mode="r")
        traces, labels = group["traces"], group["labels"]
        if not all(isinstance(array, zarr.Array) and array.ndim for array in (traces, labels)):
            raise ValueError("traces and labels must be arrays")
        metadata = dict(group.attrs)
        version = metadata.get("format_version")
        if version is None:
            return Recording(FirstRows(traces, traces.shape[0]), labels[...])
        if version == FORMAT_VERSION:
            captured = metadata["captured"]
            _require_chunks(traces, captured)
            _require_chunks(labels, labels.shape[0])
            sites = _read_sites(group["sites"]) if "sites" in group else None
            return Recording(FirstRows(traces, captured), labels[:captured], sites, metadata)
    except KeyError as error:
        raise InputError(f"{path} is not a trace store: it has no {error}") from error
    except (ValueError, TypeError, RuntimeError, FileNotFoundError) as error:
        raise InputError(f"cannot read {path} as a trace store: {error}") from error
    raise InputError(f"{path} has format version {version}; this reads version {FORMAT_VERSION}")


def _require_chunks(array: Any, rows: int) -> None:
    expected = -(-rows // array.chunks[0]) * int(np.prod(array.cdata_shape[1:]))
    if array.nchunks_initialized < expected:
        raise ValueError(f"chunks of {array.basename} are missing")


def _read_sites(array: Any) -> SiteTable:
    _require_chunks(array, array.shape[0])
    instructions = array.attrs["instructions"]
    return SiteTable(
        array.attrs["components"],
        lambda samples: array.vindex[samples],
        lambda address: instructions[str(address)],
    )


class FirstRows:
    """The first rows of an array on disk."""

    def __init__(self, array: Any, rows: int) -> None:
        self._array, self.shape, self.dtype = array, (rows, *array.shape[1:]), array.dtype
        self.chunks = getattr(array, "chunks", None)

    def __getitem__(self, index: tuple[slice, slice]) -> Any:
        try:
            return self._array[slice(*index[0].indices(self.shape[0])), index[1]]
        except InputError:
            raise
        except (RuntimeError, ValueError) as error:
            raise InputError(f"a chunk of the traces is damaged: {error}") from error
