"""Gaussian noise that depends on the seed, the trace and the column, never on the batch."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.validation import require_number

MAX_NOISE = 1000
# Each cell has a generator of its own: large enough to pay for it, small enough to waste little.
_CELL_TRACES, _CELL_COLUMNS = 128, 256
_INT16 = np.iinfo(np.int16)


def check_noise(deviation: float) -> None:
    require_number("the noise", deviation, 0, MAX_NOISE)


def add_noise(
    rows: NDArray[np.int16], deviation: float, key: bytes, first_trace: int, window: range
) -> None:
    """Add noise to the columns `window` of consecutive traces, then round and clip."""
    seed = int.from_bytes(key, "little")
    traces = range(first_trace, first_trace + len(rows))
    for across, down in product(_cells(window, _CELL_COLUMNS), _cells(traces, _CELL_TRACES)):
        sequence = np.random.SeedSequence(seed, spawn_key=(across.cell, down.cell))
        shape = (down.in_cell.stop, _CELL_COLUMNS)
        normal = np.random.default_rng(sequence).standard_normal(shape, np.float32)
        part = rows[down.in_span, across.in_span]
        noisy = np.rint(part + np.float32(deviation) * normal[down.in_cell, across.in_cell])
        part[:] = noisy.clip(_INT16.min, _INT16.max)


class _Overlap(NamedTuple):
    """What a span has in common with cell number `cell`, counted from the start of each."""

    cell: int
    in_cell: slice
    in_span: slice


def _cells(span: range, size: int) -> Iterator[_Overlap]:
    for cell in range(span.start // size, -(-span.stop // size)):
        origin = cell * size
        start, stop = max(origin, span.start), min(origin + size, span.stop)
        yield _Overlap(
            cell, slice(start - origin, stop - origin), slice(start - span.start, stop - span.start)
        )
