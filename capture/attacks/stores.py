"""An attack campaign on disk: a folder of trace stores, each with its known data as arrays."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.storage import LocalStore

from hushsign.capture.attacks.plan import BLOCK, PROFILING, Plan, pieces
from hushsign.capture.attacks.sources import Rows, Source
from hushsign.capture.config import Config
from hushsign.capture.errors import InputError
from hushsign.capture.operations.fields import Values
from hushsign.capture.store import Tile, check_space, read_store
from hushsign.capture.store_writer import create_store, fill_store

_TRACE_ARRAYS = ("traces", "labels")


def check_free(path: Path) -> None:
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, "already exists; choose another name", str(path))
    if not path.absolute().parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "no such directory", str(path.parent))


def write_campaign(path: Path, source: Source, on_traces: Callable[[int], object]) -> None:
    plan = source.plan
    parts = (PROFILING, *plan.columns)
    count = sum(len(plan.rows(part)) for part in parts)
    what = f"{count:,} traces of {source.samples:,} samples"
    check_space(path.absolute().parent, 2 * count * source.samples, what)
    path.mkdir()
    metadata = {"plan": asdict(plan), "public_key": plan.target_key.public_key.raw.hex()}
    for part in parts:
        store, labels = _store_of(path, part), np.zeros(len(plan.rows(part)), np.uint8)
        create_store(store, labels, source.samples, BLOCK, metadata)
        _fill(store, source, part, on_traces)


def _fill(store: Path, source: Source, part: int, on_traces: Callable[[int], object]) -> None:
    rows, group = source.plan.rows(part), zarr.open_group(LocalStore(store), mode="r+")

    def tiles(first: int) -> Iterator[Tile]:
        for traces, data in source.read(part, rows, np.arange(source.samples)):
            for name, values in data.items():
                shape = values.shape[1:]
                array = group.require_array(
                    name, shape=(len(rows), *shape), dtype=values.dtype, chunks=(BLOCK, *shape)
                )
                array[first : first + len(values)] = values
            yield Tile(first, 0, traces)
            first += len(traces)
            on_traces(len(traces))

    fill_store(store, tiles)


class StoredSource:
    """A campaign that was cut short offers the columns that it completed, or else began."""

    def __init__(self, path: Path) -> None:
        if not _store_of(path, 0).is_dir():
            raise InputError(f"{path} is not an attack campaign, or has no trace of its target")
        profiling = read_store(_store_of(path, PROFILING))
        try:
            stored = dict(profiling.metadata["plan"])
            plan = Plan(config=Config(**stored.pop("config")), **stored)
            public_key = profiling.metadata["public_key"]
        except (KeyError, TypeError) as error:
            raise InputError(f"{path} does not say how it was made: {error}") from error
        if public_key != plan.target_key.public_key.raw.hex():
            raise InputError(f"{path} is not of the key that its seed gives")
        self._traces = {PROFILING: profiling.traces} | {
            part: read_store(_store_of(path, part)).traces
            for part in plan.columns
            if _store_of(path, part).is_dir()
        }
        public = plan.routine.public(plan.attempts(0, range(1))[0])
        self._known = {
            part: _open_known(_store_of(path, part), public, traces.shape[0])
            for part, traces in self._traces.items()
        }
        count, self.samples = self._traces[0].shape
        held = (
            part in self._traces and self._traces[part].shape[0] == count for part in plan.columns
        )
        polynomials = [*held, False].index(False) * plan.routine.columns
        self.plan = replace(plan, traces=count, polynomials=min(polynomials, plan.polynomials))

    def read(self, part: int, rows: range, samples: Values) -> Iterator[Rows]:
        known = self._known[part]
        for piece in pieces(rows):
            wanted = slice(piece.start, piece.stop)
            traces = self._traces[part][wanted, samples[0] : samples[-1] + 1]
            data = {name: array[wanted] for name, array in known.items()}
            yield Rows(traces.take(samples - samples[0], axis=1), data)


def _open_known(store: Path, names: Iterable[str], rows: int) -> dict[str, Any]:
    """Zarr would read a missing chunk as zeros, and the attack would merely fail."""
    group = zarr.open_group(LocalStore(store, read_only=True), mode="r")
    arrays = {name: array for name, array in group.arrays() if name not in _TRACE_ARRAYS}
    for name in {*names, *arrays}:
        if name not in arrays or arrays[name].nchunks_initialized * BLOCK < rows:
            raise InputError(f"{store} is damaged: its array {name} is not complete")
    return arrays


def _store_of(path: Path, part: int) -> Path:
    return path.absolute() / ("profiling" if part == PROFILING else f"column-{part}")
