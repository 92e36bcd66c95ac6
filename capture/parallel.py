"""Threads and progress bars for long work."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from numpy.typing import NDArray
from tqdm import tqdm

from hushsign.capture.limits import MAX_WORKERS
from hushsign.capture.validation import require_integer

Item = TypeVar("Item")
Done = TypeVar("Done")
Batch = NDArray[Any]


def worker_count(workers: int | None) -> int:
    """One for each core, unless a number is given."""
    if workers is None:
        return os.cpu_count() or 1
    require_integer("the number of workers", workers, 1, MAX_WORKERS)
    return workers


def progress(total: int, unit: str = "traces") -> "tqdm[Any]":
    """A bar on standard error, if that is a terminal."""
    return tqdm(total=total, unit=f" {unit}", unit_scale=True, leave=False, delay=1, disable=None)


def in_order(work: Callable[[Item], Done], items: Sequence[Item], workers: int) -> Iterator[Done]:
    """Like Executor.map, but never more than `workers` results ahead of the reader."""
    with ThreadPoolExecutor(workers) as pool:
        yield from results((pool.submit(work, item) for item in items), workers)


def results(futures: Iterable[Future[Done]], ahead: int) -> Iterator[Done]:
    """Draws on `futures`, which submits its work lazily, only `ahead` places beyond the reader."""
    pending: deque[Future[Done]] = deque()
    for future in futures:
        pending.append(future)
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def counted(batches: Iterable[Batch], samples: int, bar: "tqdm[Any]") -> Iterator[Batch]:
    """One pass over this many samples. The bar's total grows if a test takes more passes."""
    bar.total = max(bar.total or 0, bar.n + samples)
    for batch in batches:
        yield batch
        bar.update(batch.size)
