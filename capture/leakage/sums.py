"""Exact sums of powers of samples, by class: all that a univariate t-test needs."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hushsign.capture.errors import InputError

CLASSES = 2
MAX_ORDER = 3
MAX_SAMPLE = 32
MEMORY_BYTES = 5 << 29
"""What `windows` lets all accumulators take together: 2.5 GiB."""


@dataclass
class PowerSums:
    """`sums[s, c, k - 1]` is the sum of x**k over class c's `counts[c]` traces at `window[s]`."""

    window: range
    order: int
    counts: NDArray[np.int64]
    sums: NDArray[np.unsignedinteger[Any]]

    @classmethod
    def zeros(cls, window: range, order: int, max_traces: int) -> Self:
        """Return empty sums up to power 2 * `order`, wide enough for `max_traces` per class."""
        # Unlike np.zeros, np.full asks for huge pages.
        sums = np.full((len(window), CLASSES, 2 * order), 0, _sum_type(order, max_traces))
        return cls(window, order, np.zeros(CLASSES, np.int64), sums)

    def merge(self, other: "PowerSums") -> None:
        """Add the traces of `other`, which covers the same samples."""
        if (other.window, other.order) != (self.window, self.order):
            raise InputError("only sums of the same window and order can be merged")
        self.check_room(other.counts)
        np.add(self.sums, other.sums, out=self.sums, casting="unsafe")
        self.counts += other.counts

    def check_room(self, more: NDArray[np.int64]) -> None:
        """Refuse these further traces per class if they could overflow a sum."""
        capacity = _capacity(self.order, self.sums.dtype)
        if (self.counts + more).max() > capacity:
            raise InputError(f"these sums hold at most {capacity:,} traces per class")


def windows(samples: int, order: int, max_traces: int, accumulators: int = 1) -> list[range]:
    """Cut a trace into the fewest windows at which this many accumulators fit MEMORY_BYTES."""
    sample_bytes = accumulators * CLASSES * 2 * order * _sum_type(order, max_traces).itemsize
    count = -(-samples // (MEMORY_BYTES // sample_bytes))
    return [range(samples * i // count, samples * (i + 1) // count) for i in range(count)]


def _capacity(order: int, sum_type: np.dtype[Any]) -> int:
    return int(np.iinfo(sum_type).max // MAX_SAMPLE ** (2 * order))


def _sum_type(order: int, max_traces: int) -> np.dtype[Any]:
    if not 1 <= order <= MAX_ORDER:
        raise InputError(f"the order must be 1 to {MAX_ORDER}, not {order}")
    for sum_type in (np.dtype(np.uint32), np.dtype(np.uint64)):
        if max_traces <= _capacity(order, sum_type):
            return sum_type
    raise InputError(f"exact sums of order {order} cannot hold {max_traces:,} traces")
