"""Measures stored TVLA against bare SCALib, on a store and on one ten times its size."""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from scalib.metrics import Ttest
from tabulate import tabulate

from hushsign.assessment import tvla
from hushsign.capture.store import Tile, read_store
from hushsign.capture.store_writer import create_store, fill_store

SAMPLES, CHUNK_TRACES, TRACES = 24_400, 256, 8_192
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def write_store(path: Path, traces: int) -> None:
    """One chunk of Gaussian noise on a random waveform, over and over."""
    rng = np.random.default_rng(0)
    chunk = rng.normal(rng.integers(0, 32, SAMPLES), 3, (CHUNK_TRACES, SAMPLES)).astype(np.int16)
    create_store(path, rng.integers(0, 2, traces, np.uint8), SAMPLES, CHUNK_TRACES, {})
    fill_store(path, lambda _: (Tile(top, 0, chunk) for top in range(0, traces, CHUNK_TRACES)))


def with_hushsign(path: Path, order: int) -> None:
    tvla(path, order=order)


def with_scalib(path: Path, order: int) -> None:
    store, test = read_store(path), Ttest(d=order)
    for top in range(0, store.labels.size, CHUNK_TRACES):
        rows = slice(top, top + CHUNK_TRACES)
        test.fit_u(store.traces[rows, :], store.labels[rows].astype(np.uint16))
    test.get_ttest()


def measure(work: Callable[[Path, int], None], path: Path, order: int) -> list[float]:
    """Elapsed seconds, CPU seconds and the process's peak memory in MB."""
    start, start_cpu = time.perf_counter(), time.process_time()
    work(path, order)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _MAXRSS_UNIT
    return [time.perf_counter() - start, time.process_time() - start_cpu, peak / 1e6]


def main() -> None:
    rows: list[list[Any]] = []
    fresh_processes = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh_processes as pool:
        for traces in (TRACES, 10 * TRACES):
            path = Path(folder, str(traces))
            pool.submit(write_store, path, traces).result()
            for order in (1, 2):
                for name, work in (("hushsign", with_hushsign), ("SCALib", with_scalib)):
                    seconds, cpu, memory = pool.submit(measure, work, path, order).result()
                    rate = traces * SAMPLES / seconds / 1e9
                    rows.append([order, name, traces, seconds, cpu, rate, round(memory)])
    headers = ["Order", "With", "Traces", "Seconds", "CPU seconds", "G samples/s", "Peak MB"]
    print(tabulate(sorted(rows), headers, "github", floatfmt=".2f", intfmt=","))


if __name__ == "__main__":
    main()
