"""Tests and exports traces that are already on disk."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scalib.config import Config as ScalibConfig
from tqdm import tqdm

from hushsign.analysis.traces import ArrayTraces, Batch
from hushsign.analysis.tvla.assess import assess
from hushsign.analysis.tvla.report import Report
from hushsign.analysis.window import check_window
from hushsign.capture.cluster import Cluster
from hushsign.capture.errors import InputError
from hushsign.capture.parallel import in_order, progress, worker_count
from hushsign.capture.store import CHUNK_SAMPLES, FirstRows, Recording, check_space
from hushsign.capture.trace_files import open_recording
from hushsign.capture.trace_files.labels import labels_beside
from hushsign.capture.trace_files.rows import Rows
from hushsign.capture.trace_files.sums import batch_height, can_sum, sum_rows
from hushsign.capture.trace_files.writers import trs_coding, write_npy, write_trs
from hushsign.files import check_distinct, check_output, output_file

_BATCHES_PER_TASK = 8
_STATED_ELSEWHERE = ("title", "traces", "captured", "window", "not_covered", "format_version")


class _ReadAhead(ArrayTraces):
    """Decompresses the next batch while the last is in use."""

    def batches(self, window: range) -> Iterator[Batch]:
        def read(top: int) -> Batch:
            return np.asarray(self.traces[top : top + height, window.start : window.stop])

        height = batch_height(self.traces, len(window))
        return in_order(read, range(0, self.labels.size, height), 1)


@dataclass(frozen=True, kw_only=True)
class _Counted(_ReadAhead):
    """Counts the samples on `bar` as they are used."""

    bar: "tqdm[Any]"

    def batches(self, window: range) -> Iterator[Batch]:
        # Some tests need more passes than one.
        self.bar.total = max(self.bar.total or 0, self.bar.n + self.labels.size * len(window))
        for batch in super().batches(window):
            yield batch
            self.bar.update(batch.size)


@dataclass(frozen=True, kw_only=True)
class _Summed(_Counted):
    """For a first-order test of integers: `spread` shares out the rows, and sums merge exactly."""

    spread: Callable[..., Iterable[NDArray[np.int64]]]

    def power_sums(
        self, groups: NDArray[np.uint8], powers: int, window: range
    ) -> Iterator[NDArray[np.int64]]:
        count = int(groups.max()) + 1
        edges = range(window.start // CHUNK_SAMPLES * CHUNK_SAMPLES, window.stop, CHUNK_SAMPLES)
        for columns in (range(*pair) for pair in pairwise([window.start, *edges[1:], window.stop])):
            height = _BATCHES_PER_TASK * batch_height(self.traces, len(columns))
            tasks = [(top, groups[top : top + height]) for top in range(0, groups.size, height)]
            total = np.zeros((count, powers, len(columns)), np.int64)
            results = self.spread(partial(_sum_task, self.traces, columns, count), tasks)
            for (_, members), sums in zip(tasks, results, strict=True):
                total += sums
                self.bar.update(members.size * len(columns))
            yield total


def _sum_task(
    traces: Rows, columns: range, count: int, task: tuple[int, NDArray[np.uint8]]
) -> NDArray[np.int64]:
    return sum_rows(traces, columns, *task, count)


def _window_task(work: Callable[[range], Any], window: range) -> Any:
    """SCALib has no settings in a thread that a worker started."""
    with ScalibConfig(n_threads=1, show_progress=False).activate():
        return work(window)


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
    whole = ArrayTraces(recording.traces, recording.labels)
    gaps, held = list(recording.metadata.get("not_covered", [])), whole.labels.size
    wanted = held if first is None else first
    if not 1 <= wanted <= held:
        raise InputError(f"cannot test {wanted:,} traces: {path} holds {held:,}")
    if (missing := recording.metadata.get("traces", held) - held) > 0:
        gaps.append(f"{missing:,} traces that the capture stopped short of")
    if wanted < held:
        gaps.append(f"the last {held - wanted:,} traces")
    rows, labels = FirstRows(whole.traces, wanted), whole.labels.ravel()[:wanted]
    window = range(whole.samples) if window is None else window
    test = partial(
        assess,
        order=order,
        multivariate=multivariate,
        window=window,
        title=str(recording.metadata.get("title", path)),
        not_covered=gaps,
    )
    if cluster:
        if multivariate:
            raise InputError("a multivariate test of recorded traces cannot use a scheduler")
        cluster.require_file(path.absolute())
    spread = cluster.map if cluster else partial(in_order, workers=worker_count(workers))
    with progress(wanted * len(window), "samples") as bar:

        def on_cluster(work: Callable[[range], Any], parts: list[range]) -> Iterator[Any]:
            results = spread(partial(_window_task, work), parts)
            for part, result in zip(parts, results, strict=True):
                bar.update(wanted * len(part))
                yield result

        if order == 1 and can_sum(whole.traces):
            report = test(_Summed(rows, labels, recording.sites, bar=bar, spread=spread))
        elif cluster:
            report = test(_ReadAhead(rows, labels, recording.sites), map_windows=on_cluster)
        else:
            report = test(_Counted(rows, labels, recording.sites, bar=bar))
    setup = {"sample type": rows.dtype, **recording.metadata}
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


def export_traces(
    source: str | PathLike[str],
    out: str | PathLike[str],
    *,
    labels: str | Path | None = None,
    dataset: str | None = None,
    window: range | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Copy a store or trace file to a .trs file, or to NAME.npy and NAME.labels.npy.

    Return the files written. They appear whole or not at all.
    """
    path, out = Path(source), Path(out)
    outputs = {".npy": [out, labels_beside(out)], ".trs": [out]}.get(out.suffix.lower())
    if not outputs:
        raise InputError(f"{out}: an export's name must end in .npy or .trs")
    for output in outputs:
        check_distinct({"the export": output, "the traces": path})
        check_output(output, overwrite=overwrite)
    with open_recording(path, labels, dataset) as recording, ExitStack() as stack:
        traces = ArrayTraces(recording.traces, recording.labels.ravel())
        window = range(traces.samples) if window is None else window
        check_window(window, traces.samples)
        shape, dtype = (traces.labels.size, len(window)), np.dtype(traces.traces.dtype)
        itemsize = trs_coding(dtype).size if outputs == [out] else dtype.itemsize
        check_space(out.parent, shape[0] * shape[1] * itemsize, f"the traces of {path}")
        bar = stack.enter_context(progress(shape[0] * shape[1], "samples"))
        batches = _Counted(traces.traces, traces.labels, bar=bar).batches(window)
        if outputs == [out]:
            destination = Path(os.path.realpath(out))
            scratch = tempfile.TemporaryDirectory(prefix=".hushsign-", dir=destination.parent)
            draft = Path(stack.enter_context(scratch), "draft.trs")
            write_trs(draft, traces.labels, dtype, batches)
            check_output(out, overwrite=overwrite)
            draft.replace(destination)
        else:
            streams = [stack.enter_context(output_file(o, overwrite=overwrite)) for o in outputs]
            write_npy(streams[0], shape, dtype, batches)
            np.save(streams[1], traces.labels, allow_pickle=False)
    return outputs
