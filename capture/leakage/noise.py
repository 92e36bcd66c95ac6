"""Gaussian noise that depends on the seed, the trace and the column, never on the batch."""

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.limits import require_number

MAX_NOISE = 1000
_BLOCK_COLUMNS = 1 << 14
_INT16 = np.iinfo(np.int16)


def check_noise(deviation: float) -> None:
    require_number("the noise", deviation, 0, MAX_NOISE)


def add_noise(
    rows: NDArray[np.int16], deviation: float, key: bytes, first_trace: int, window: range
) -> None:
    """Add noise to the columns `window` of consecutive traces, then round and clip."""
    seed = int.from_bytes(key, "little")
    for block in range(window.start // _BLOCK_COLUMNS, -(-window.stop // _BLOCK_COLUMNS)):
        origin = block * _BLOCK_COLUMNS
        start, stop = max(origin, window.start), min(origin + _BLOCK_COLUMNS, window.stop)
        for trace, row in enumerate(
            rows[:, start - window.start : stop - window.start], first_trace
        ):
            generator = np.random.default_rng(
                np.random.SeedSequence(seed, spawn_key=(block, trace))
            )
            normal = generator.standard_normal(stop - origin, np.float32)[start - origin :]
            row[:] = np.rint(row + deviation * normal).clip(_INT16.min, _INT16.max)
