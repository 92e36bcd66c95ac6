"""Tests traces that are already on disk."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from hushsign.analysis.traces import Batch, Floats
from hushsign.analysis.tvla.assess import assess
from hushsign.analysis.tvla.report import Report
from hushsign.analysis.window import check_window
from hushsign.capture.batches import pieces
from hushsign.capture.cluster import Cluster
from hushsign.capture.errors import InputError
from hushsign.capture.parallel import counted, in_order, progress, worker_count
from hushsign.capture.store import CHUNK_SAMPLES, Recording
from hushsign.capture.trace_files.sums import plan_summation

_BATCHES_PER_TASK = 8
_STATED_ELSEWHERE = ("title", "traces", "captured", "window", "not_covered", "format_version")


class _StoredTraces:
    """The first `count` traces of a recording. `spread` maps work over threads or a cluster."""

    def __init__(
        self,
        recording: Recording,
        count: int,
        spread: Callable[..., Iterable[Floats]],
        bar: "tqdm[Any]",
    ) -> None:
        self._rows, self.labels = recording.traces.first(count), recording.labels[:count]
        self.samples, self.sites = self._rows.shape[1], recording.sites
        self._spread, self._bar = spread, bar

    def batches(self, window: range) -> Iterator[Batch]:
        return counted(self._rows.batches(window), self.labels.size * len(window), self._bar)

    def power_sums(self, groups: NDArray[np.uint8], powers: int, window: range) -> Iterator[Floats]:
        """The tasks and their order are fixed, so the sums do not depend on who works."""
        for columns in pieces(window, CHUNK_SAMPLES):
            summation = plan_summation(self._rows, columns, int(groups.max()) + 1, powers)
            height = _BATCHES_PER_TASK * self._rows.batch_height(len(columns))
            tasks = [(top, groups[top : top + height]) for top in range(0, groups.size, height)]
            total = np.zeros((summation.groups, powers, len(columns)))
            for (_, members), sums in zip(tasks, self._spread(summation, tasks), strict=True):
                with np.errstate(invalid="ignore"):  # infinities of both signs
                    total += sums
                self._bar.update(members.size * len(columns))
            yield total


def assess_recording(
    recording: Recording,
    path: Path,
    *,
    order: int,
    multivariate: bool,
    window: range | None,
    first: int | None,
    workers: int | None,
    cluster: Cluster | None,
) -> Report:
    """Test the `first` traces of the recording at `path`, or all of them."""
    held, samples = recording.traces.shape
    count, window = held if first is None else first, range(samples) if window is None else window
    if not 1 <= count <= held:
        raise InputError(f"cannot test {count:,} traces: {path} holds {held:,}")
    check_window(window, samples)
    if cluster:
        if multivariate:
            raise InputError("a multivariate test of recorded traces cannot use a scheduler")
        cluster.require_same_rows(recording.traces)
    spread = cluster.map if cluster else partial(in_order, workers=worker_count(workers))
    left_out = [f"the last {held - count:,} traces"] * (count < held)
    with progress(count * len(window), "samples") as bar:
        report = assess(
            _StoredTraces(recording, count, spread, bar),
            order=order,
            multivariate=multivariate,
            window=window,
            title=str(recording.metadata.get("title", path)),
            not_covered=[*recording.not_covered, *left_out],
        )
    setup = {"sample type": recording.traces.dtype, **recording.metadata}
    return replace(report, setup=describe_setup(setup))


def describe_setup(metadata: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    """A capture's metadata as text, less what every report states anyway."""
    rows: list[tuple[str, str]] = []
    for name, value in metadata.items():
        if isinstance(value, Mapping):
            rows += describe_setup(value)
        elif value is not None and name not in _STATED_ELSEWHERE:
            rows.append((name.replace("_", " "), str(value)))
    return tuple(rows)
