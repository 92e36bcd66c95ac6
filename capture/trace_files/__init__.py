"""Reads traces from a store or from another tool's file, without loading them whole."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hushsign.capture.errors import InputError
from hushsign.capture.store import FirstRows, Recording, read_store
from hushsign.capture.trace_files.formats import Arrays, read_arrays
from hushsign.capture.trace_files.labels import listing, names_like, read_labels
from hushsign.capture.trace_files.rows import Rows

_SCANNED_SAMPLES = 1 << 22


@contextmanager
def open_recording(
    path: Path, labels: str | Path | None = None, dataset: str | None = None
) -> Iterator[Recording]:
    """`labels` names an array in the file or another file, and `dataset` the array of traces."""
    if path.is_dir():
        if labels is not None or dataset is not None:
            raise InputError(f"{path} is a store, which has its own traces and labels")
        yield read_store(path)
        return
    with tempfile.TemporaryDirectory() as scratch:
        arrays = read_arrays(path, Path(scratch))
        traces = _find_traces(path, arrays, dataset)
        classes, origin = read_labels(path, arrays, labels)
        (rows, samples), used = traces.shape, _rows_before_padding(traces)
        if not used:
            raise InputError(f"every sample in {path} is zero or NaN")
        if not used <= classes.size <= rows:
            hint = "; the traces must be rows, not columns" if classes.size == samples else ""
            raise InputError(f"{path} has {used:,} traces, but {classes.size:,} labels{hint}")
        padding = [f"{rows - used:,} padding rows of zeros or NaN at the end"] * (used < rows)
        metadata = {"labels": origin, "not_covered": padding}
        yield Recording(FirstRows(traces, used), classes[:used], metadata=metadata)


def _find_traces(path: Path, arrays: Arrays, dataset: str | None) -> Rows:
    names = names_like(arrays, (dataset or "traces").lstrip("/"))
    if not names and not dataset and len(arrays) == 1:
        names = list(arrays)
    if len(names) != 1:
        raise InputError(
            f"{path} has {'several arrays' if names else 'no array'} named {dataset or 'traces'}; "
            f"choose with --dataset from: {listing(arrays)}"
        )
    traces = arrays[names[0]]()
    if len(traces.shape) != 2 or min(traces.shape) < 1:
        raise InputError(f"{path}: traces must have shape (traces, samples), not {traces.shape}")
    if traces.dtype.kind not in "iufb":
        raise InputError(f"{path}: traces must be integers or floats, not {traces.dtype}")
    return traces


def _rows_before_padding(traces: Rows) -> int:
    """An array that was allocated in advance ends in blank rows, which would look like a leak."""
    stop, height = traces.shape[0], 1
    while stop:
        start = max(0, stop - height)
        rows = traces[start:stop]
        filled = np.flatnonzero(((rows != 0) & ~np.isnan(rows)).any(axis=1))
        if filled.size:
            return start + int(filled[-1]) + 1
        stop, height = start, max(1, _SCANNED_SAMPLES // traces.shape[1])
    return 0
