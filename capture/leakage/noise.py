"""Gaussian noise that depends on the seed, the trace and the column, never on the batch."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.batches import pieces, seeded
from hushsign.capture.errors import InputError
from hushsign.capture.validation import require_number

MAX_NOISE = 1000
# Each cell has a generator of its own: large enough to pay for it, small enough to waste little.
_CELL_TRACES, _CELL_COLUMNS = 128, 256
_INT16 = np.iinfo(np.int16)


def check_noise(deviation: float, *, hardware: bool = False) -> None:
    require_number("the noise", deviation, 0, MAX_NOISE)
    if hardware and deviation:
        raise InputError("noise can be added to emulated traces only")


def add_noise(
    rows: NDArray[np.int16], deviation: float, key: bytes, first_trace: int, window: range
) -> None:
    """Add noise to the columns `window` of consecutive traces, then round and clip."""
    seed = int.from_bytes(key, "little")
    traces = range(first_trace, first_trace + len(rows))
    for across, down in product(pieces(window, _CELL_COLUMNS), pieces(traces, _CELL_TRACES)):
        column, left = divmod(across.start, _CELL_COLUMNS)
        row, top = divmod(down.start, _CELL_TRACES)
        shape = (top + len(down), _CELL_COLUMNS)
        normal = seeded(seed, column, row).standard_normal(shape, np.float32)
        part = rows[_within(down, first_trace), _within(across, window.start)]
        noisy = np.rint(part + np.float32(deviation) * normal[top:, left : left + len(across)])
        part[:] = noisy.clip(_INT16.min, _INT16.max)


def _within(part: range, origin: int) -> slice:
    return slice(part.start - origin, part.stop - origin)
